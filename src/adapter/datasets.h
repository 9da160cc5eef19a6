/* For a source that is a repository of files with commits.
 *
 * The root lists every file, and follows a task for each, with these members:
 *   pinned   The reply at this path never changes, so it is requested once. Only a 404 is a refusal.
 *   version  Of a pinned task, from bf_file_version(). A reply of another size or hash is requested again,
 * and then fails. Replies with one version are equal, so a stored one stands in. An exact scope without a
 * hint is due when its tasks' versions change, and the rejects of a task that leaves the list close. If its
 * reply changes a note of the whole source, the pass starts again at the root. lines    The reply is JSON
 * Lines of any length. A long one is mapped in pieces, and leaves no note in its scope. */
#pragma once

#include "adapter/files.h"
#include "base/stream.h"

/* The version of a listed file. The hash is Git's id of the blob, or the SHA-256 of the content. */
const char *bf_file_version(bf_arena *, const char *path, int64_t size, const char *hash);
/* For the core: fails as BF_ERROR_MALFORMED unless a download has its version's size and hash. */
BF_MUST_CHECK bool bf_check_version(const char *version, const bf_spool *body, bf_error *);

/* What `import` reads of a checkout. Both lists are required, and end with NULL. */
typedef struct bf_dataset {
  /* Of a whole checkout, only these subfolders are read. A folder is a checkout if it has them all, or has
   * one and --revision is given. */
  const char *const *folders;
  /* A folder with only some of those is someone's own. All its subfolders are read, except these. */
  const char *const *unread_folders;
} bf_dataset;
