#ifndef OBJECTS_MAP_TEXT_H
#define OBJECTS_MAP_TEXT_H

/* A table as text: "# vcs-map 1 OLDALG NEWALG", then "OLD NEW" lines. */

#include "lib/compress.h"
#include "objects/map/table.h"

#define MAP_TEXT_TAG "vcs-map"
#define MAP_TEXT_VERSION 1
#define MAP_TEXT_PADDED "pad"

/*
 * Visits each pair of the file at @path with its @own id in pair->own, whichever way round the
 * file has them. Errors, also those of @visit, name the file and the line. Text gives
 * ids without proof, so every pair has MAP_ABSENT.
 */
MUST_CHECK int map_text_read(const char *path, const struct vcs_hash *own,
			     const struct vcs_hash *other, map_pair_visitor *visit, void *context,
			     struct vcs_error *err);

/* The same in two steps, for a caller that picks the hashes by the file. Zero-initialise. */
struct map_text {
	const char *path; /* borrowed */
	struct buffer contents;
	/* What the first line names; NULL if the file has no such line. */
	const struct vcs_hash *old_hash;
	const struct vcs_hash *new_hash;
};

/* Reads @path once, so it may be a pipe; "-" is standard input. */
MUST_CHECK int map_text_load(struct map_text *text, const char *path, struct vcs_error *err);
MUST_CHECK int map_text_each(const struct map_text *text, const struct vcs_hash *own,
			     const struct vcs_hash *other, map_pair_visitor *visit, void *context,
			     struct vcs_error *err);
void map_text_release(struct map_text *text);

/* The first line, and that of a pair whose other id is the old one. */
void map_text_append_header(struct buffer *out, const struct vcs_hash *old_hash,
			    const struct vcs_hash *new_hash);
void map_text_append_pair(struct buffer *out, const struct map_pair *pair,
			  const struct vcs_hash *old_hash, const struct vcs_hash *new_hash);
/* Checks @table, then writes it with its other ids as the old ones, sorted by those. */
MUST_CHECK int map_text_write(const struct map_table *table, chunk_sink *sink, void *context,
			      struct vcs_error *err);

#endif
