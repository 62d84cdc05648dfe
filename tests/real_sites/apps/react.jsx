import { lazy, Suspense, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Navigate, Route, Routes, useNavigate, useParams } from "react-router-dom";

const About = lazy(() => import("./about.jsx"));
const load = (name) => fetch(`/api/${name}`).then((reply) => reply.json());

function Posts() {
  const [ids, setIds] = useState([]);
  const more = () => load(`list/${ids.length}`).then((next) => setIds([...ids, ...next]));
  useEffect(() => void more(), []);
  return (
    <>
      {ids.map((id) => <p key={id}><Link to={`/posts/${id}`}>Post {id}</Link></p>)}
      {ids.length < 12 && <button onClick={more}>Load more</button>}
    </>
  );
}

function Cards() {
  const navigate = useNavigate();
  return [12, 13, 14].map((id) => <div key={id} onClick={() => navigate(`/posts/${id}`)}>Card {id}</div>);
}

function Post() {
  const { id } = useParams();
  const [text, setText] = useState();
  useEffect(() => void load(`post/${id}`).then(setText), [id]);
  return text ? <><title>{`Post ${id}`}</title><p>{text}</p></> : "Loading…";
}

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <nav>{["posts", "cards", "about", "old", "typo"].map((name) => <Link key={name} to={`/${name}`}>{name}</Link>)}</nav>
    <Suspense>
      <Routes>
        <Route path="/" element={<h1>Welcome</h1>} />
        <Route path="/posts" element={<Posts />} />
        <Route path="/cards" element={<Cards />} />
        <Route path="/posts/:id" element={<Post />} />
        <Route path="/about" element={<About />} />
        <Route path="/old" element={<Navigate to="/about" replace />} />
        <Route path="*" element={<h1>Nothing here</h1>} />
      </Routes>
    </Suspense>
  </BrowserRouter>,
);
