#ifndef T_UNIT_STORE_SUPPORT_H
#define T_UNIT_STORE_SUPPORT_H

#include "lib/file.h"
#include "objects/store/odb.h"
#include "t/unit/lib/harness.h"

#define BYTES(literal) span_of((literal), sizeof(literal) - 1)

/* Where every call in these tests leaves its error. */
extern struct vcs_error last_error;
#define ERR (&last_error)

#define assert_fails(call, code, words)           \
	do {                                      \
		assert_int_equal((call), (code)); \
		assert_error_says(words);         \
	} while (0)

void assert_error_says(const char *words);
void assert_same(struct span actual, struct span expected);

uint64_t next_random(uint64_t *seed);
/* Appends @size letters that compress a little. */
void append_noise(struct buffer *out, size_t size, uint64_t *seed);
/* Appends what `seq @last` prints. */
void append_seq(struct buffer *out, unsigned last);
void append_hex(struct buffer *out, const char *hex);
/* By zlib itself. */
void append_deflated(struct buffer *out, struct span plain);
/* A chunk_sink whose context is a buffer. */
int collect(void *buffer, struct span chunk, struct vcs_error *err);

struct vcs_oid id_from_hex(const char *hex);
/* An id that names nothing in particular; readers do not check. */
struct vcs_oid made_up_id(uint32_t number);

/* These create the directories that they need, and replace what is there. */
void put_bytes(const char *path, struct span bytes);
void put_loose_file(const char *objects_dir, struct vcs_oid id, struct span file);
void put_loose_blob(const char *objects_dir, struct vcs_oid id, const char *text);

/* An entry that may be as wrong as a test likes. */
struct crafted_entry {
	uint32_t name; /* for made_up_id() */
	unsigned kind;
	struct span data;
	uint32_t base;	      /* the name of a PACK_REF_DELTA's base */
	uint64_t stated_size; /* 0 for the true one */
};

/* Writes a SHA-1 pack under "objects"; the result is its path without the extension. */
struct path put_pack(const struct crafted_entry *entries, size_t count);
struct path with_extension(const struct path *stem, const char *extension);

/* Opens "objects" under SHA-1. */
struct odb_reader open_reader(void);
void close_reader(struct odb_reader *reader);
/* Through each of the three ways to read. */
void assert_blob(struct odb_reader *reader, struct vcs_oid id, struct span body);
int try_read(struct odb_reader *reader, struct vcs_oid id);

#endif
