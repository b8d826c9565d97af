#ifndef CLI_BENCH_PEERS_H
#define CLI_BENCH_PEERS_H

/* Other libraries' implementations of our algorithms, where they are installed. */

#include "lib/hash/hash.h"

struct peer;

/* Every implementation that is known has an index below this. */
size_t peer_count(void);

/*
 * Sets *@out to NULL unless implementation @index is one of @algorithm, is installed, runs on
 * this CPU and gives the digests that we do. If only the last fails, it warns.
 */
MUST_CHECK int peer_open(struct peer **out, size_t index, const struct vcs_hash *algorithm,
			 struct vcs_error *err);
void peer_free(struct peer *peer);

const char *peer_name(const struct peer *peer);
/* @digest is aligned to 32 bytes. */
void peer_hash(uint8_t *digest, const struct peer *peer, const uint8_t *data, size_t size);

#endif
