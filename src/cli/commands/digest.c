#include "../private.h"
#include "base/json.h"
#include "base/stream.h"
#include "manifest/manifest.h"

static bool digest_file(const char *path, size_t limit, bf_digest *digest, bf_error *error) {
  bf_buffer text = {0};
  json_t *document = bf_read_text_file(path, limit, &text, error)
                         ? bf_json_read(bf_buffer_bytes(&text), BF_JSON_STRICT, error)
                         : NULL;
  const json_t *exported = bf_json_get(document, "kind") ? NULL : bf_json_get(document, "manifest");
  bool digested = document && bf_manifest_digest(exported ? exported : document, digest, error);
  json_decref(document);
  bf_buffer_free(&text);
  return digested;
}

static int run(bf_call *call, bf_error *error) {
  const char *path = call->arguments.items[0];
  bf_digest digest;
  if (!digest_file(path, (size_t)call->config.settings.max_reply_size, &digest, error)) {
    bf_error_wrap(error, "%s", path);
    return 1;
  }
  json_t *result = json_pack("{ss}", "digest", bf_digest_format(digest).text);
  if (call->config.settings.json)
    bf_print_json(result);
  else
    bf_print_line("%s", bf_json_text(result, "digest"));
  json_decref(result);
  return 0;
}

const bf_command bf_digest_command = {
    .name = "digest",
    .arguments = "FILE",
    .summary = "Print the digest of a manifest file",
    .details = "The digest is the SHA-256 of the RFC 8785 text of apiVersion, kind and spec. FILE may also "
               "be one line of "
               "`benchfeed export`, or - for standard input.",
    .examples = "benchfeed digest run.json\nbenchfeed export | head -1 | benchfeed digest -",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
