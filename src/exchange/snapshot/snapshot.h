/* A snapshot is a whole archive in one file, to cite or to merge into another archive: Zstandard-compressed
 * JSON Lines, as docs/reference/snapshot.md describes. */
#pragma once

#include "base/stream.h"
#include "db/store/store.h"

/* Within a version a line may gain a member, which older releases ignore. Any other change needs a new
 * version, and the old ones must still be read. */
enum { BF_SNAPSHOT_VERSION = 2 };

/* The last line, which sums up the file. */
typedef struct {
  int64_t runs;
  bf_time newest_reading;
  bf_digest content; /* of all lines before the last */
} bf_snapshot_end;

/* ---- Reading ---- */

/* Whether its first line says so, in any version. It closes the stream. */
bool bf_is_snapshot(bf_stream *);
/* Checks all that the file alone can show, and hands it over in batches of a bounded size. To keep a batch,
 * copy and zero it. A fault may come after any number of batches, so read the file once before storing
 * anything. */
BF_MUST_CHECK bool bf_snapshot_read(const char *path, bf_excerpt_taker, void *context, bf_snapshot_end *,
                                    bf_error *);

/* ---- Writing ---- */

/* A Zstandard file that appears whole or not at all. */
typedef struct bf_packed_file bf_packed_file;

/* Only with `force` will it replace a snapshot that has more runs, or whose runs cannot be counted. */
bf_packed_file *bf_packed_file_create(const char *path, bool force, bf_error *);
/* Discards the file unless a snapshot was written to it. Takes NULL. */
void bf_packed_file_free(bf_packed_file *);

typedef struct {
  bf_snapshot_end end;
  bf_digest file;
  json_t *sources; /* the names of those that it has; the caller releases it */
  json_t *credits; /* a phrase for each source that is to be credited; likewise */
} bf_written_snapshot;

/* Call it within a transaction. `sources` is a JSON array of names, or NULL for all. The same facts give the
 * same bytes.  */
BF_MUST_CHECK bool bf_snapshot_write(bf_db *, const json_t *sources, bf_packed_file *, bf_written_snapshot *,
                                     bf_error *);
