/* Reads the sources' bearer tokens. */
#include "base/stream.h"
#include "private.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
enum { LARGEST_FILE = 16384 };

/* Anything but one printable word could end the header that it is sent in. */
static bool take(bf_arena *arena, bf_settings *settings, const char *text, const char *origin,
                 bf_error *error) {
  text += strspn(text, SPACE);
  size_t size = 0;
  while (isgraph((unsigned char)text[size]))
    size++;
  settings->token = bf_arena_copy(arena, text, size);
  return (size && !text[size + strspn(text + size, SPACE)]) ||
         BF_FAIL(error, BF_ERROR_USAGE, "%s must hold a token, which is one word, and nothing else", origin);
}

static bool read_token(bf_arena *arena, bf_source_config *source, bf_error *error) {
  const bf_polling *polling = source->adapter->polling;
  const char *variable = polling ? polling->token_variable : NULL;
  const char *path = bf_config_secret_file(arena, source->settings.token_file,
                                           bf_arena_format(arena, "token-%s", source->name)),
             *value = variable ? getenv(variable) : NULL;
  source->token_origin = path ? path : variable;
  if (!path)
    return !value || !*value || take(arena, &source->settings, value, variable, error);
  bf_buffer text = {0};
  bool taken =
      bf_read_text_file(path, LARGEST_FILE, &text, error)
          ? take(arena, &source->settings, bf_buffer_string(&text), path, error)
          : BF_FAIL(error, BF_ERROR_USAGE, "cannot read the token-file %s: %s", path, error->message);
  bf_buffer_free(&text);
  return taken;
}

bool bf_config_read_tokens(bf_config *config, bf_error *error) {
  if (!bf_config_check_token_file(config, true, error))
    return false;
  BF_EACH (source, config->sources)
    if (source->selected && !read_token(&config->arena, source, error))
      return false;
  return true;
}
