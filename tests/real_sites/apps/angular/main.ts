import { HttpClient, provideHttpClient } from "@angular/common/http";
import { Component, inject } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { ActivatedRoute, Router, RouterLink, RouterOutlet, provideRouter } from "@angular/router";

@Component({ imports: [RouterLink], template: `<h1>Welcome</h1><a routerLink="/about">About us</a>` })
class Home {}

@Component({ template: "<h1>About</h1><p>We write posts.</p>" })
class About {}

@Component({ template: "<h1>Page not found</h1>" })
class Missing {}

@Component({
  imports: [RouterLink],
  template: `<h1>Posts</h1>
    @for (n of posts; track n) { <p><a [routerLink]="['/posts', n]">Post {{ n }}</a></p> }
    @if (posts.length < 8) { <button (click)="more()">Load more</button> }`,
})
class Posts {
  http = inject(HttpClient);
  posts: number[] = [];
  more = () => this.http.get<number[]>(`/api/list/${this.posts.length}`).subscribe((rows) => this.posts.push(...rows));

  constructor() {
    this.more();
  }
}

@Component({
  template: `<h1>Cards</h1>
    @for (n of pages[page]; track n) { <div class="tile" (click)="router.navigate(['/posts', n])">Post {{ n }}</div> }
    <button aria-label="Next page" [disabled]="page === 2" (click)="page = page + 1">›</button>`,
})
class Cards {
  router = inject(Router);
  pages = [[8, 9, 10], [11, 12], [13, 14]];
  page = 0;
}

@Component({ template: `<h1>Post {{ route.params["id"] }}</h1><div [innerHTML]="route.data['text']"></div>` })
class Post {
  route = inject(ActivatedRoute).snapshot;
}

@Component({
  selector: "app-root",
  imports: [RouterLink, RouterOutlet],
  template: `<nav><a routerLink="/">Home</a> <a routerLink="/posts">Posts</a> <a routerLink="/cards">Cards</a></nav>
    <main><router-outlet /></main>`,
})
class App {}

const text = (route: any) => inject(HttpClient).get(`/api/post/${route.params.id}`);
const routes = [
  { path: "", component: Home },
  { path: "about", component: About },
  { path: "posts", component: Posts },
  { path: "posts/:id", component: Post, resolve: { text } },
  { path: "cards", component: Cards },
  { path: "**", component: Missing },
];
bootstrapApplication(App, { providers: [provideHttpClient(), provideRouter(routes)] });
