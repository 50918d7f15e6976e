<script setup>
</script>

<template>
  <main>
    <Cart />
  </main>
</template>
