/* Reads files and replies as people and servers save them. A stream is a stack of layers, each of which
 * decodes the one below it: the bytes, then any compression, then any text encoding. */
#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* A server may compress a file that is compressed already. */
enum { CHUNK = 65536, GZIP_WINDOW_BITS = 15 + 16, LONGEST_MARK = 4, MOST_COMPRESSIONS = 2 };
enum { COMPRESSION_LEVEL = 1, HARMLESS_SIZE = 16 << 20, HIGHEST_RATIO = 4096 };

typedef struct {
  const char *name; /* NULL for UTF-8 */
  bf_bytes mark;
} encoding;

typedef struct layer {
  /* Adds at most a chunk to `out`, or sets `ended`, or sets `fault`. It may also do none of them. */
  void (*fill)(struct layer *);
  struct layer *below;
  bf_buffer out;
  size_t taken;        /* of `out` */
  size_t total, limit; /* of all that `out` has held */
  bool ended;
  bf_error fault;

  int fd;
  bf_bytes rest;
  bool within_frame;
  z_stream gzip;
  ZSTD_DStream *zstd;
  const encoding *encoding;
  iconv_t converter;
  size_t newlines;
} layer;

struct bf_stream {
  layer layers[MOST_COMPRESSIONS + 2], *top;
  bf_stream_mode mode;
  bool started, owns_fd, refuses_bombs;
};

static bool starts_with(bf_bytes bytes, bf_bytes mark) {
  return bytes.size >= mark.size && memcmp(bytes.data, mark.data, mark.size) == 0;
}

static bool is_gzip(bf_bytes start) {
  return starts_with(start, bf_bytes_of("\x1F\x8B"));
}

/* pzstd begins with a skippable frame. */
static bool is_zstd(bf_bytes start) {
  return starts_with(start, bf_bytes_of("\x28\xB5\x2F\xFD")) || starts_with(start, bf_bytes_of("P*M\x18"));
}

/* What the layer has ready: at least `wanted` bytes, unless it has ended or failed. */
static bf_bytes peek(layer *self, size_t wanted) {
  while (self->out.size - self->taken < wanted && !self->ended && !self->fault.kind) {
    size_t kept = self->out.size - self->taken;
    if (self->taken)
      memmove(self->out.data, self->out.data + self->taken, kept);
    bf_buffer_resize(&self->out, kept);
    self->taken = 0;
    self->fill(self);
    self->total += self->out.size - kept;
    if (self->total > self->limit)
      bf_error_set(&self->fault, BF_ERROR_LIMIT, "larger than the limit of %zu bytes", self->limit);
  }
  return (bf_bytes){bf_buffer_string(&self->out) + self->taken, self->out.size - self->taken};
}

static void fill_from_bytes(layer *self) {
  size_t size = BF_MIN(self->rest.size, (size_t)CHUNK);
  bf_buffer_add(&self->out, self->rest.data, size);
  self->rest = (bf_bytes){self->rest.data + size, self->rest.size - size};
  self->ended = !self->rest.size;
}

static void fill_from_descriptor(layer *self) {
  ssize_t size = TEMP_FAILURE_RETRY(read(self->fd, bf_buffer_reserve(&self->out, CHUNK), CHUNK));
  if (size < 0)
    bf_error_set(&self->fault, BF_ERROR_SYSTEM, "%s", strerror(errno));
  else
    bf_buffer_resize(&self->out, self->out.size + (size_t)size);
  self->ended = size == 0;
}

/* For a layer that can decode no more. A fault below it is the cause of that. */
static void stop(layer *self, bool whole, const char *format) {
  self->ended = true;
  self->fault = self->below->fault;
  if (!whole && !self->fault.kind)
    bf_error_set(&self->fault, BF_ERROR_MALFORMED, "the %s stream is cut short or damaged", format);
}

/* A file may hold several members, and padding after the last. */
static void fill_from_gzip(layer *self) {
  bf_bytes in = peek(self->below, LONGEST_MARK);
  if (!self->within_frame && !is_gzip(in)) {
    stop(self, !in.size || *in.data != '\x1F', "gzip");
    return;
  }
  z_stream *gzip = &self->gzip;
  gzip->next_in = (const Bytef *)in.data;
  gzip->avail_in = (uInt)in.size;
  gzip->next_out = (Bytef *)bf_buffer_reserve(&self->out, CHUNK);
  gzip->avail_out = CHUNK;
  int status = inflate(gzip, Z_NO_FLUSH);
  self->below->taken += in.size - gzip->avail_in;
  bf_buffer_resize(&self->out, self->out.size + CHUNK - gzip->avail_out);
  self->within_frame = status != Z_STREAM_END;
  if (status == Z_STREAM_END)
    status = inflateReset(gzip);
  if (status != Z_OK)
    stop(self, false, "gzip");
}

static void fill_from_zstd(layer *self) {
  bf_bytes ready = peek(self->below, 1);
  ZSTD_inBuffer in = {ready.data, ready.size};
  ZSTD_outBuffer out = {bf_buffer_reserve(&self->out, CHUNK), CHUNK};
  size_t status = ZSTD_decompressStream(self->zstd, &out, &in);
  self->below->taken += in.pos;
  bf_buffer_resize(&self->out, self->out.size + out.pos);
  if (ZSTD_isError(status) || (!in.size && !out.pos))
    stop(self, !ZSTD_isError(status) && !self->within_frame, "Zstandard");
  self->within_frame = status != 0;
}

static void fill_from_text(layer *self) {
  bf_bytes in = peek(self->below, LONGEST_MARK);
  char *from = (char *)in.data, *start = bf_buffer_reserve(&self->out, CHUNK), *to = start;
  size_t left = in.size, room = CHUNK;
  int cause = iconv(self->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
  self->below->taken += in.size - left;
  bf_buffer_resize(&self->out, self->out.size + CHUNK - room);
  self->newlines += bf_bytes_count_newlines((bf_bytes){start, CHUNK - room});
  if (left < in.size)
    return;
  stop(self, true, NULL);
  if (cause && !self->fault.kind)
    bf_error_set(&self->fault, BF_ERROR_MALFORMED, "not valid %s at line %zu, byte %zu of the file: %s",
                 self->encoding->name, self->newlines + 1, self->below->total - left + 1,
                 cause == EINVAL ? "it ends within a character"
                                 : "it is damaged, or its byte order mark is wrong");
}

static layer *add_layer(bf_stream *stream, void (*fill)(layer *)) {
  layer *below = stream->top++;
  *stream->top = (layer){fill, below, .limit = below->limit};
  return stream->top;
}

/* UTF-32LE's mark starts with UTF-16LE's, so it comes first. The last one matches any text. */
static const encoding *encoding_of(bf_bytes text) {
  static const encoding known[] = {{"UTF-32LE", {"\xFF\xFE\0\0", 4}}, {"UTF-32BE", {"\0\0\xFE\xFF", 4}},
                                   {"UTF-16LE", {"\xFF\xFE", 2}},     {"UTF-16BE", {"\xFE\xFF", 2}},
                                   {NULL, {"\xEF\xBB\xBF", 3}},       {NULL, {"", 0}}};
  const encoding *found = known;
  while (!starts_with(text, found->mark))
    found++;
  return found;
}

static void add_text_layer(bf_stream *stream) {
  const encoding *found = encoding_of(peek(stream->top, LONGEST_MARK));
  stream->top->taken += found->mark.size;
  if (!found->name)
    return;
  iconv_t converter = iconv_open("UTF-8", found->name);
  layer *text = add_layer(stream, fill_from_text);
  text->encoding = found;
  if ((intptr_t)converter == -1)
    bf_error_set(&text->fault, BF_ERROR_SYSTEM, "cannot convert %s: %s", found->name, strerror(errno));
  else
    text->converter = converter;
}

static void add_layers(bf_stream *stream) {
  static const int depths[] = {[BF_STREAM_BYTES] = MOST_COMPRESSIONS,
                               [BF_STREAM_TEXT] = MOST_COMPRESSIONS,
                               [BF_STREAM_RAW] = 0,
                               [BF_STREAM_UNPACKED_ONCE] = 1};
  for (int i = 0; i < depths[stream->mode]; i++) {
    bf_bytes start = peek(stream->top, LONGEST_MARK);
    if (is_gzip(start) && inflateInit2(&add_layer(stream, fill_from_gzip)->gzip, GZIP_WINDOW_BITS) != Z_OK)
      abort();
    if (is_zstd(start) && !(add_layer(stream, fill_from_zstd)->zstd = ZSTD_createDStream()))
      abort();
  }
  if (stream->mode == BF_STREAM_TEXT)
    add_text_layer(stream);
  stream->started = true;
}

static bf_stream *new_stream(layer bottom, bf_stream_mode mode) {
  bf_stream *stream = bf_alloc(sizeof *stream);
  *stream = (bf_stream){{bottom}, stream->layers, mode};
  return stream;
}

bf_stream *bf_stream_of_bytes(bf_bytes bytes, bf_stream_mode mode, size_t limit) {
  return new_stream((layer){fill_from_bytes, .limit = limit, .ended = !bytes.size, .rest = bytes}, mode);
}

bf_stream *bf_stream_of_descriptor(int fd, bf_stream_mode mode, size_t limit) {
  return new_stream((layer){fill_from_descriptor, .limit = limit, .fd = fd}, mode);
}

bf_stream *bf_stream_of_file(const char *path, bf_stream_mode mode, size_t limit) {
  if (strcmp(path, "-") == 0)
    return bf_stream_of_descriptor(STDIN_FILENO, mode, limit);
  bf_stream *stream = bf_stream_of_descriptor(-1, mode, limit);
  stream->top->fd = open(path, O_RDONLY | O_CLOEXEC);
  stream->owns_fd = stream->top->fd >= 0;
  if (!stream->owns_fd)
    bf_error_set(&stream->top->fault, BF_ERROR_SYSTEM, "%s", strerror(errno));
  return stream;
}

void bf_stream_close(bf_stream *stream) {
  if (!stream)
    return;
  if (stream->owns_fd)
    close(stream->layers->fd);
  for (layer *each = stream->top; each; each = each->below) {
    inflateEnd(&each->gzip);
    ZSTD_freeDStream(each->zstd);
    if (each->converter)
      iconv_close(each->converter);
    bf_buffer_free(&each->out);
  }
  free(stream);
}

bf_stream *bf_stream_refusing_bombs(bf_stream *stream) {
  stream->refuses_bombs = true;
  return stream;
}

static bool is_bomb(const bf_stream *stream) {
  const layer *bottom = stream->layers;
  size_t packed = bottom->total - (bottom->out.size - bottom->taken), unpacked = stream->top->total;
  return stream->refuses_bombs && unpacked > HARMLESS_SIZE && unpacked / HIGHEST_RATIO > packed;
}

bool bf_stream_read(bf_stream *stream, bf_bytes *bytes, bf_error *error) {
  if (!stream->started)
    add_layers(stream);
  if (is_bomb(stream))
    return BF_FAIL(error, BF_ERROR_LIMIT, "it unpacks to more than the limit of %d times its size",
                   HIGHEST_RATIO);
  *bytes = peek(stream->top, 1);
  stream->top->taken += bytes->size;
  if (bytes->size || !stream->top->fault.kind)
    return true;
  *error = stream->top->fault;
  return false;
}

bool bf_stream_read_all(bf_stream *stream, bf_buffer *out, bf_error *error) {
  for (bf_bytes bytes; bf_stream_read(stream, &bytes, error);) {
    if (!bytes.size)
      return true;
    bf_buffer_add(out, bytes.data, bytes.size);
  }
  return false;
}

bool bf_stream_skip_rest(bf_stream *stream, bf_error *error) {
  for (bf_bytes bytes; bf_stream_read(stream, &bytes, error);)
    if (!bytes.size)
      return true;
  return false;
}

/* ---- Whole files and replies ---- */

void bf_compress(bf_bytes bytes, bf_buffer *out) {
  size_t room = ZSTD_compressBound(bytes.size);
  size_t size = ZSTD_compress(bf_buffer_reserve(out, room), room, bytes.data, bytes.size, COMPRESSION_LEVEL);
  bf_buffer_resize(out, out->size + (ZSTD_isError(size) ? 0 : size));
}

bool bf_decompress(bf_bytes bytes, bf_buffer *out, bf_error *error) {
  unsigned long long room = ZSTD_getFrameContentSize(bytes.data, bytes.size);
  if (room > INT32_MAX || ZSTD_decompress(bf_buffer_reserve(out, room), room, bytes.data, bytes.size) != room)
    return BF_FAIL(error, BF_ERROR_MALFORMED, "the compressed data is damaged");
  bf_buffer_resize(out, out->size + room);
  return true;
}

bool bf_read_whole(bf_stream *stream, size_t limit, bf_buffer *out, bf_error *error) {
  bool whole = bf_stream_read_all(stream, out, error);
  bf_stream_close(stream);
  if (!whole && error->kind == BF_ERROR_LIMIT)
    bf_error_set(error, BF_ERROR_LIMIT, "larger than the limit of %zu bytes (max-reply-size)", limit);
  return whole;
}

bool bf_read_text_file(const char *path, size_t limit, bf_buffer *out, bf_error *error) {
  return bf_read_whole(bf_stream_of_file(path, BF_STREAM_TEXT, limit), limit, out, error) &&
         bf_text_check(bf_buffer_bytes(out), error);
}
