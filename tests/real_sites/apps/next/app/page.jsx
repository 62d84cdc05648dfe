"use client";
import Link from "next/link";
import { useState } from "react";

export default function Home() {
  const [shown, setShown] = useState(4);
  return (
    <>
      {Array.from({ length: shown }, (_, id) => <p key={id}><Link href={`/posts/${id}`}>Post {id}</Link></p>)}
      {shown < 12 && <button onClick={() => setShown(shown + 4)}>Show more</button>}
    </>
  );
}
