/* Drives a libcurl multi handle from a libuv loop. Private to this folder. */
#pragma once

#include <curl/curl.h>
#include <uv.h>

typedef struct {
  CURLM *handle;
  uv_timer_t timer;
  void (*on_progress)(void *owner); /* after each call into libcurl: look for finished transfers */
  void *owner;
} bf_multi;

void bf_multi_init(bf_multi *, uv_loop_t *, void (*on_progress)(void *owner), void *owner);
/* The callback gets the timer, whose `data` is the multi. */
void bf_multi_close(bf_multi *, uv_close_cb);
