<template><h1>About</h1><p>We write posts.</p></template>
