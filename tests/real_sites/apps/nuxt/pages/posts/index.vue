<script setup>
const posts = ref(await $fetch("/api/list/0"));
const more = async () => posts.value.push(...(await $fetch(`/api/list/${posts.value.length}`)));
</script>
<template>
  <h1>Posts</h1>
  <p v-for="n in posts" :key="n"><NuxtLink :to="`/posts/${n}`">Post {{ n }}</NuxtLink></p>
  <button v-if="posts.length < 8" @click="more">Load more</button>
</template>
