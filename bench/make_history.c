/*
 * make-history DIR OBJECTS [SEED]: a bare SHA-1 repository of one pack, for benchmarks.
 *
 * Each commit edits a few source-like files in one corner of a three-level tree. Sizes follow those
 * of large C projects, and each version is a delta of the last, in chains of up to 50.
 */

#include <stdio.h>
#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/pack/pack_writer.h"
#include "objects/repo/create.h"
#include "objects/repo/refs/refs.h"

#define FANOUT 16
#define DIR_COUNT (1 + FANOUT + FANOUT * FANOUT)
#define FILES_PER_DIR 28
#define CHAIN_DEPTH 50
#define WORD_COUNT 4096

/* The latest version of a file or directory. */
struct version {
	struct buffer body;
	struct vcs_oid id;
	uint32_t entry;
	unsigned depth;
};

struct maker {
	uint64_t random;
	char words[WORD_COUNT][12];
	struct version dirs[DIR_COUNT]; /* a heap: those of n are FANOUT * n + 1 and on */
	struct version files[DIR_COUNT][FILES_PER_DIR];
	struct version commit;
	struct buffer next;
	struct buffer delta;
	struct buffer compressed;
	struct delta_index index;
	struct codec codec;
	struct pack_writer pack;
	struct oid_list ids;
};

/* SplitMix64. */
static uint32_t below(struct maker *maker, size_t limit)
{
	uint64_t x = maker->random += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return (uint32_t)((x ^ x >> 31) % limit);
}

/* Low numbers are likelier, as some words and files are. */
static uint32_t skewed_below(struct maker *maker, size_t limit)
{
	return below(maker, below(maker, limit) + 1);
}

static void append_text(struct maker *maker, size_t size)
{
	for (size_t end = maker->next.size + size; maker->next.size < end && !maker->next.failed;) {
		uint32_t word = skewed_below(maker, (size_t)2 << below(maker, 12));

		buffer_append_string(&maker->next, maker->words[word]);
		buffer_append_string(&maker->next, below(maker, 6) ? " " : ";\n\t");
	}
}

/* Makes @maker->next the new @version, and adds it to the pack. */
static int publish(struct maker *maker, struct version *version, enum vcs_object_type type,
		   struct vcs_error *err)
{
	struct buffer body = maker->next;
	struct span stored = buffer_span(&body);
	int rc = buffer_check(&body, err);

	buffer_clear(&maker->delta);
	if (!rc && type != VCS_OBJECT_COMMIT && version->body.size &&
	    version->depth < CHAIN_DEPTH) {
		rc = delta_index_build(&maker->index, buffer_span(&version->body), err);
		if (!rc)
			rc = delta_create(&maker->delta, &maker->index, stored, stored.size / 2,
					  err);
	}
	if (rc)
		return rc;
	if (maker->delta.size) {
		stored = buffer_span(&maker->delta);
		rc = pack_writer_begin_delta(&maker->pack, version->entry, stored.size, err);
	} else {
		rc = pack_writer_begin_object(&maker->pack, type, stored.size, err);
	}
	maker->next = version->body;
	*version = (struct version){ body, object_id(hash_sha1(), type, buffer_span(&body)),
				     maker->pack.count - 1,
				     maker->delta.size ? version->depth + 1 : 0 };
	buffer_clear(&maker->next);
	buffer_clear(&maker->compressed);
	if (!rc)
		rc = codec_deflate(&maker->compressed, &maker->codec, stored, COMPRESS_FAST, err);
	if (!rc)
		rc = pack_writer_append(&maker->pack, buffer_span(&maker->compressed), err);
	return rc ? rc : oid_list_add(&maker->ids, &version->id, err);
}

static int edit_file(struct maker *maker, struct version *file, struct vcs_error *err)
{
	struct span rest = buffer_span(&file->body), head = { 0 };
	size_t size = 20 + skewed_below(maker, 600);

	if (!rest.size)
		size = (size_t)(512 + below(maker, 512)) << below(maker, 7);
	cursor_take(&head, &rest, below(maker, rest.size + 1));
	cursor_skip(&rest, MIN_OF(size, rest.size));
	buffer_append_span(&maker->next, head);
	/* The count of objects so far keeps every version distinct. */
	buffer_printf(&maker->next, "%zx ", maker->ids.count);
	append_text(maker, size - 12);
	buffer_append_span(&maker->next, rest);
	return publish(maker, file, VCS_OBJECT_BLOB, err);
}

static int write_dir(struct maker *maker, size_t dir, struct vcs_error *err)
{
	size_t id_size = hash_sha1()->digest_size;

	for (size_t i = 0; dir <= FANOUT && i < FANOUT; i++) {
		buffer_printf(&maker->next, "40000 d%02zu%s%c", i, maker->words[dir + i], '\0');
		buffer_append(&maker->next, &maker->dirs[FANOUT * dir + 1 + i].id, id_size);
	}
	for (size_t i = 0; i < FILES_PER_DIR; i++) {
		buffer_printf(&maker->next, "100644 f%02zu%s.c%c", i, maker->words[dir + 9 * i],
			      '\0');
		buffer_append(&maker->next, &maker->files[dir][i].id, id_size);
	}
	return publish(maker, &maker->dirs[dir], VCS_OBJECT_TREE, err);
}

static int write_commit(struct maker *maker, struct vcs_error *err)
{
	const char *who = maker->words[skewed_below(maker, WORD_COUNT)];
	size_t time = 1000000000 + 60 * maker->ids.count;

	buffer_printf(&maker->next, "tree %s\n", oid_hex(&maker->dirs[0].id, hash_sha1()).text);
	if (maker->commit.body.size)
		buffer_printf(&maker->next, "parent %s\n",
			      oid_hex(&maker->commit.id, hash_sha1()).text);
	buffer_printf(&maker->next, "author %s <%s@example.com> %zu +0000\n", who, who, time);
	buffer_printf(&maker->next, "committer %s <%s@example.com> %zu +0000\n\n", who, who, time);
	append_text(maker, 60 + skewed_below(maker, 2000));
	return publish(maker, &maker->commit, VCS_OBJECT_COMMIT, err);
}

static int first_commit(struct maker *maker, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; i < WORD_COUNT; i++)
		for (size_t at = 0, size = 2 + below(maker, 9); at < size; at++)
			maker->words[i][at] = (char)('a' + skewed_below(maker, 26));
	for (size_t dir = DIR_COUNT; !rc && dir--;) {
		for (size_t i = 0; !rc && i < FILES_PER_DIR; i++)
			rc = edit_file(maker, &maker->files[dir][i], err);
		if (!rc)
			rc = write_dir(maker, dir, err);
	}
	return rc ? rc : write_commit(maker, err);
}

static int next_commit(struct maker *maker, struct vcs_error *err)
{
	size_t dir = below(maker, DIR_COUNT), first = skewed_below(maker, FILES_PER_DIR);
	int rc = 0;

	for (size_t i = 1 + skewed_below(maker, 5); !rc && i--;)
		rc = edit_file(maker, &maker->files[dir][(first + i) % FILES_PER_DIR], err);
	for (; !rc && dir; dir = (dir - 1) / FANOUT)
		rc = write_dir(maker, dir, err);
	if (!rc)
		rc = write_dir(maker, 0, err);
	return rc ? rc : write_commit(maker, err);
}

static int make(struct maker *maker, const char *dir, size_t objects, struct vcs_error *err)
{
	static char branch[] = "refs/heads/main";
	const struct repo_layout layout = { hash_sha1(), .bare = true, .branch = "main" };
	struct ref tip = { .name = branch };
	struct vcs_repo *repo = NULL;
	struct path pack_dir;
	int rc = repo_create(dir, &layout, err);

	if (!rc)
		rc = path_join(&pack_dir, dir, "objects/pack", err);
	if (!rc)
		rc = pack_writer_open(&maker->pack, pack_dir.text, layout.hash, PACK_COUNT_UNKNOWN,
				      err);
	if (!rc)
		rc = first_commit(maker, err);
	while (!rc && maker->ids.count < objects)
		rc = next_commit(maker, err);
	if (!rc)
		rc = pack_writer_finish(
			NULL, &maker->pack,
			&(struct oid_view){ maker->ids.ids, NULL, maker->ids.count }, 1, err);
	if (!rc)
		rc = repo_open(&repo, dir, err);
	tip.id = maker->commit.id;
	if (!rc)
		rc = refs_write_initial(repo, &(struct ref_list){ &tip, 1, 1 }, err);
	repo_free(repo);
	pack_writer_release(&maker->pack);
	return rc;
}

int main(int argc, char **argv)
{
	static struct maker maker;
	struct vcs_error err;

	if (argc < 3 || argc > 4) {
		fputs("usage: make-history DIR OBJECTS [SEED]\n", stderr);
		return 2;
	}
	maker.random = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
	if (!make(&maker, argv[1], strtoull(argv[2], NULL, 10), &err))
		return 0;
	fprintf(stderr, "make-history: %s\n", err.message);
	return 1;
}
