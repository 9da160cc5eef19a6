/* A target's URL and signing key, and the request that carries a message to it, as Standard Webhooks has it.
 */
#include "base/stream.h"
#include "manifest/manifest.h"
#include "private.h"

#include <inttypes.h>
#include <openssl/hmac.h>
#include <string.h>

#define SECRET_PREFIX "whsec_"

enum { LARGEST_FILE = 65536 };

/* Without the white space around it. NULL on an error. */
static const char *read_trimmed(bf_arena *arena, const char *path, bf_error *error) {
  bf_buffer file = {0};
  bool read = bf_read_text_file(path, LARGEST_FILE, &file, error);
  bf_buffer_resize(&file, bf_bytes_trim_end(bf_buffer_bytes(&file)).size);
  const char *text = bf_buffer_finish(&file, arena);
  if (read)
    return text + strspn(text, " \t\r\n");
  bf_error_set(error, BF_ERROR_USAGE, "cannot read %s: %s", path, error->message);
  return NULL;
}

static const char *find_file(bf_arena *arena, const bf_target *target, const char *file, const char *suffix) {
  return bf_config_secret_file(arena, file, bf_arena_format(arena, "notify-%s%s", target->name, suffix));
}

static bool read_url(bf_arena *arena, const bf_target *target, const char **url, bf_error *error) {
  const char *path = find_file(arena, target, target->url_file, "");
  if (!target->url && !path)
    return BF_FAIL(error, BF_ERROR_USAGE, "it needs url, url-file or the systemd credential notify-%s",
                   target->name);
  *url = target->url ? target->url : read_trimmed(arena, path, error);
  if (!*url)
    return false;
  if (!bf_url_is_http(*url))
    return BF_FAIL(error, BF_ERROR_USAGE, "%s must hold one http:// or https:// URL and nothing else", path);
  /* Otherwise Discord reports success before it has saved the message. */
  if (target->format == BF_TARGET_DISCORD && !strstr(*url, "wait="))
    *url = bf_arena_format(arena, "%s%cwait=true", *url, strchr(*url, '?') ? '&' : '?');
  return true;
}

/* It may be wrapped, as base64(1) leaves it. Empty if it is not base64. */
static bf_bytes from_base64(bf_arena *arena, const char *text) {
  unsigned char *bytes = bf_arena_alloc(arena, strlen(text) + 1);
  int size = 0, rest = 0;
  EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
  EVP_DecodeInit(decoder);
  /* OpenSSL takes a hyphen for the end. */
  bool valid = !strchr(text, '-') &&
               EVP_DecodeUpdate(decoder, bytes, &size, (const unsigned char *)text, (int)strlen(text)) >= 0 &&
               EVP_DecodeFinal(decoder, bytes + size, &rest) > 0;
  EVP_ENCODE_CTX_free(decoder);
  return (bf_bytes){(const char *)bytes, valid ? (size_t)(size + rest) : 0};
}

static bool read_key(bf_arena *arena, const bf_target *target, bf_bytes *key, bf_error *error) {
  const char *path = find_file(arena, target, target->secret_file, ".secret");
  if (!path)
    return true;
  const char *secret = read_trimmed(arena, path, error);
  if (!secret)
    return false;
  if (bf_text_starts_with(secret, SECRET_PREFIX))
    secret += strlen(SECRET_PREFIX);
  *key = from_base64(arena, secret);
  if (key->size)
    return true;
  return BF_FAIL(error, BF_ERROR_USAGE,
                 "%s must hold " SECRET_PREFIX " and a key in base64; make one with "
                 "`echo " SECRET_PREFIX "$(openssl rand -base64 32)`",
                 path);
}

bool bf_webhook_read(bf_arena *arena, const bf_target *target, bf_webhook *webhook, bf_error *error) {
  *webhook = (bf_webhook){0};
  if (!read_url(arena, target, &webhook->url, error))
    return false;
  webhook->url_hash = bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(webhook->url)), 32);
  return read_key(arena, target, &webhook->key, error);
}

static const char *signature_header(bf_arena *arena, bf_bytes key, const char *content) {
  unsigned char mac[EVP_MAX_MD_SIZE], encoded[2 * EVP_MAX_MD_SIZE];
  unsigned size = 0;
  HMAC(EVP_sha256(), key.data, (int)key.size, (const unsigned char *)content, strlen(content), mac, &size);
  EVP_EncodeBlock(encoded, mac, (int)size);
  return bf_arena_format(arena, "webhook-signature: v1,%s", (const char *)encoded);
}

bf_post bf_webhook_post(bf_arena *arena, const bf_webhook *webhook, const bf_settings *settings,
                        const char *identity, const char *body) {
  bf_digest digest = bf_digest_of_bytes(bf_bytes_of(identity));
  const char *id = bf_arena_format(arena, "msg_%s", bf_digest_start(arena, digest, 32));
  const char *now = bf_arena_format(arena, "%" PRId64, bf_time_now() / BF_SECOND);
  const char **headers = bf_arena_alloc(arena, 4 * sizeof *headers); /* they end with NULL */
  headers[0] = bf_arena_format(arena, "webhook-id: %s", id);
  headers[1] = bf_arena_format(arena, "webhook-timestamp: %s", now);
  if (webhook->key.size)
    headers[2] = signature_header(arena, webhook->key, bf_arena_format(arena, "%s.%s.%s", id, now, body));
  return (bf_post){webhook->url, settings->ca_file, headers, bf_bytes_of(body), settings->timeout};
}
