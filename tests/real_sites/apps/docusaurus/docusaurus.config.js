export default {
  title: "Handbook",
  url: process.env.SITE_URL,
  baseUrl: "/",
  trailingSlash: true,
  presets: [["classic", { docs: { routeBasePath: "/" }, blog: { postsPerPage: 2, onUntruncatedBlogPosts: "ignore" } }]],
  themeConfig: { navbar: { title: "Handbook", items: [{ to: "/blog", label: "Blog" }] } },
};
