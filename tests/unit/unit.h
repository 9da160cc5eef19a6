/* cmocka with the headers that it needs, and random numbers that are the same in every run. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Marsaglia's xorshift. */
static inline uint64_t random_bits(void) {
  static uint64_t state = 88172645463325252U;
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

/* Both ends included. */
static inline int64_t random_between(int64_t lowest, int64_t highest) {
  return lowest + (int64_t)(random_bits() % (uint64_t)(highest - lowest + 1));
}

/* A test that has no use for cmocka's state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)
