<script setup>
const page = ref(0);
const cards = computed(() => [[8, 9, 10], [11, 12], [13, 14]][page.value]);
</script>
<template>
  <h1>Cards</h1>
  <div v-for="n in cards" :key="n" class="tile" @click="navigateTo(`/posts/${n}`)">Post {{ n }}</div>
  <nav><button v-for="n in 3" :key="n" @click="page = n - 1">{{ n }}</button></nav>
</template>
