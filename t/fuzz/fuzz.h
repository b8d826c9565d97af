#ifndef T_FUZZ_FUZZ_H
#define T_FUZZ_FUZZ_H

/*
 * Fuzz targets, one for each parser. An input is a byte of enum fuzz_option, then the bytes to
 * parse. A target that needs two files takes them apart at FUZZ_SEPARATOR.
 */

#include "lib/file.h"
#include "objects/bridge/wire/packet.h"
#include "objects/format/object.h"

#define FUZZ_SEPARATOR "\n-8<-\n"

enum fuzz_option {
	FUZZ_SHA256 = 1 << 0,	/* rather than SHA-1 */
	FUZZ_VERBATIM = 1 << 1, /* leave checksums, sizes and compression as they are */
	FUZZ_VARIANT = 1 << 2,	/* turn on the parser's one option, if it has one */
};

struct fuzz_input {
	struct span bytes; /* on the heap, with nothing after them */
	const struct vcs_hash *hash;
	const struct vcs_hash *other_hash;
	bool verbatim;
	bool variant;
};

/* Whether the parser accepted the input. A broken property ends the process. */
typedef bool fuzz_target(const struct fuzz_input *input);

/* clang-format off */
#define EACH_FUZZ_TARGET(X) \
	X(loose) X(pack) X(idx) X(delta) X(deflate) X(tree) X(commit) X(tag) X(table) X(map_text) \
	X(config) X(ignore) X(checksums) X(packed_refs) X(reftable) X(index) X(parameters) \
	X(packets) X(sideband) X(advert) X(push_request) X(push_report) \
	X(url) X(ls_refs) X(acks) X(git_request) X(import) X(filter) X(ssh_command) \
	X(upload_pack) X(http) X(bundle) X(statement) X(second_opinion)
/* clang-format on */

#define DECLARE_TARGET(name) fuzz_target fuzz_##name;
EACH_FUZZ_TARGET(DECLARE_TARGET)

/* NULL if there is none. */
fuzz_target *fuzz_target_named(const char *name);
bool fuzz_run(fuzz_target *target, struct span file);

/* Where every call under test describes its failure. */
extern struct vcs_error fuzz_error;

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* Whether @rc is 0. A refusal must have a message, and may not blame the system. */
bool accepted(int rc);
/* Reads every byte, so that a sanitizer checks that they are there. */
void touch(struct span bytes);
/* Takes the bytes up to FUZZ_SEPARATOR, or all of them. */
struct span take_part(struct span *in);
/* Without spare room, which would hide a read past the end; for free(). */
uint8_t *exact_copy(struct span bytes);
/* A chunk_sink whose context is a buffer. */
int collect(void *buffer, struct span chunk, struct vcs_error *err);

/* The other end of @wire. It must not move. */
struct fuzz_peer {
	struct wire wire;
	struct span unread;
	bool trickles; /* gives a byte at a time */
	struct buffer heard;
};

void fuzz_peer_open(struct fuzz_peer *peer, struct span says, bool trickles);
void fuzz_peer_release(struct fuzz_peer *peer);
/* Like accepted(), but the peer may hang up. */
bool accepted_from_peer(int rc);

/* Ends @file with the hash of the rest, if it is long enough. */
void repair_trailer(struct buffer *file, const struct vcs_hash *hash);
/* Repairs each zlib stream that is one stored block, so that its contents can be mutated. */
void repair_stored_streams(struct buffer *file);

/* Within a directory that is removed at exit. Its subdirectories are made as needed. */
struct path scratch_path(const char *name);
struct path scratch_write(const char *name, struct span contents);
/* For repo_free(): a bare repository there, made and given to @fill, if any, on the first call. */
struct vcs_repo *scratch_repo(const char *name, const struct vcs_hash *hash,
			      void (*fill)(struct vcs_repo *repo));

#endif
