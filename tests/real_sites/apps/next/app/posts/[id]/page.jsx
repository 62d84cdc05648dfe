export const generateStaticParams = () => Array.from({ length: 12 }, (_, id) => ({ id: String(id) }));

export default async function Post({ params }) {
  return <h1>Post {(await params).id}</h1>;
}
