<template><h1>Welcome</h1><NuxtLink to="/about">About us</NuxtLink></template>
