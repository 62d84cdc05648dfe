<template>
  <nav><NuxtLink to="/">Home</NuxtLink> <NuxtLink to="/posts">Posts</NuxtLink> <NuxtLink to="/cards">Cards</NuxtLink></nav>
  <main><NuxtPage /></main>
</template>
