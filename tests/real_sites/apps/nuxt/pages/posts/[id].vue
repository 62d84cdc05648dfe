<script setup>
const { id } = useRoute().params;
const { data } = await useFetch(`/api/post/${id}`);
useHead({ title: `Post ${id}` });
</script>
<template><h1>Post {{ id }}</h1><div v-html="data" /></template>
