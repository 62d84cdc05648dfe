import { createApp } from "vue/dist/vue.esm-bundler.js";
import { createRouter, createWebHistory } from "vue-router";

const load = (name) => fetch(`/api/${name}`).then((reply) => reply.json());

const Posts = {
  data: () => ({ ids: [] }),
  methods: {
    async more() {
      this.ids.push(...(await load(`list/${this.ids.length}`)));
    },
  },
  created() {
    this.more();
  },
  template: `<p v-for="id in ids"><RouterLink :to="'/posts/' + id">Post {{ id }}</RouterLink></p>
    <button v-if="ids.length < 12" @click="more">Load more</button>`,
};

const Post = {
  data: () => ({ text: "Loading…" }),
  async created() {
    document.title = `Post ${this.$route.params.id}`;
    this.text = await load(`post/${this.$route.params.id}`);
  },
  template: "<p>{{ text }}</p>",
};

const routes = [
  { path: "/", component: { template: "<h1>Welcome</h1>" } },
  { path: "/posts", component: Posts },
  { path: "/cards", component: { template: `<div v-for="id in [12, 13, 14]" @click="$router.push('/posts/' + id)">Card {{ id }}</div>` } },
  { path: "/posts/:id", component: Post },
  { path: "/about", component: async () => ({ template: "<h1>About us</h1>" }) },
  { path: "/old", redirect: "/about" },
  { path: "/:rest(.*)", component: { template: "<h1>Nothing here</h1>" } },
];

createApp({
  template: `<nav><RouterLink v-for="name in ['posts', 'cards', 'about', 'old', 'typo']" :to="'/' + name">{{ name }}</RouterLink></nav><RouterView />`,
})
  .use(createRouter({ history: createWebHistory(), routes }))
  .mount("#root");
