#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "objects/repo/create.h"
#include "t/fuzz/fuzz.h"

/* zlib's header for no compression, then that of a final stored block. */
#define STORED_STREAM_START "\x78\x01\x01"

struct vcs_error fuzz_error;
static struct path scratch_dir;

fuzz_target *fuzz_target_named(const char *name)
{
#define TARGET_ROW(name) { #name, fuzz_##name },
	static const struct {
		const char *name;
		fuzz_target *run;
	} targets[] = { EACH_FUZZ_TARGET(TARGET_ROW) };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!strcmp(name, targets[i].name))
			return targets[i].run;
	return NULL;
}

bool fuzz_run(fuzz_target *target, struct span file)
{
	uint8_t options;

	return cursor_take_byte(&options, &file) &&
	       target(&(struct fuzz_input){
		       .bytes = file,
		       .hash = options & FUZZ_SHA256 ? hash_sha256() : hash_sha1(),
		       .other_hash = options & FUZZ_SHA256 ? hash_sha1() : hash_sha256(),
		       .verbatim = options & FUZZ_VERBATIM,
		       .variant = options & FUZZ_VARIANT,
	       });
}

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: broken property: %s\nlast error: %s\n", file, line, condition,
		fuzz_error.message);
	abort();
}

bool accepted(int rc)
{
	REQUIRE(!rc || (rc < 0 && rc != VCS_ENOMEM && rc != VCS_EIO && fuzz_error.message[0]));
	fuzz_error.message[0] = '\0';
	return !rc;
}

uint8_t *exact_copy(struct span bytes)
{
	uint8_t *copy = array_new(bytes.size, 1);

	REQUIRE(copy);
	if (bytes.size)
		memcpy(copy, bytes.data, bytes.size);
	return copy;
}

void touch(struct span bytes)
{
	static uint8_t *volatile copy;

	copy = exact_copy(bytes);
	free(copy);
}

struct span take_part(struct span *in)
{
	const uint8_t *end = memmem(in->data, in->size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));
	struct span part;

	REQUIRE(cursor_take(&part, in, end ? (size_t)(end - in->data) : in->size));
	cursor_skip_prefix(in, FUZZ_SEPARATOR);
	return part;
}

int collect(void *buffer, struct span chunk, struct vcs_error *err)
{
	buffer_append_span(buffer, chunk);
	return buffer_check(buffer, err);
}

void repair_trailer(struct buffer *file, const struct vcs_hash *hash)
{
	size_t size = file->size - hash->digest_size;

	if (file->size >= hash->digest_size)
		hash_buffer(file->data + size, hash, file->data, size);
}

void repair_stored_streams(struct buffer *file)
{
	const size_t start_size = strlen(STORED_STREAM_START), lengths_size = 4, sum_size = 4;
	uint8_t *at = file->data, *end = file->data + file->size;

	while ((at = memmem(at, (size_t)(end - at), STORED_STREAM_START, start_size))) {
		size_t room, size;

		at += start_size;
		room = (size_t)(end - at);
		if (room < lengths_size + sum_size)
			return;
		size = at[0] | (size_t)at[1] << 8;
		if (size > room - lengths_size - sum_size)
			continue;
		at[2] = (uint8_t)~at[0];
		at[3] = (uint8_t)~at[1];
		at += lengths_size + size;
		store_be32(at, (uint32_t)adler32(1, at - size, (uInt)size));
	}
}

static void remove_scratch_dir(void)
{
	path_remove_tree(scratch_dir.text, NULL);
}

struct path scratch_path(const char *name)
{
	struct path path;

	if (!scratch_dir.text[0]) {
		REQUIRE(!path_join(&scratch_dir, temporary_dir(), "vcs-fuzz-XXXXXX", &fuzz_error));
		REQUIRE(mkdtemp(scratch_dir.text) && !atexit(remove_scratch_dir));
	}
	REQUIRE(!path_join(&path, scratch_dir.text, name, &fuzz_error));
	return path;
}

struct path scratch_write(const char *name, struct span contents)
{
	struct path path = scratch_path(name), parent;
	int fd;

	if (unlink(path.text)) {
		REQUIRE(!path_parent(&parent, path.text, &fuzz_error));
		REQUIRE(!dir_create(parent.text, &fuzz_error));
	}
	fd = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	REQUIRE(fd >= 0 && !fd_write(fd, contents.data, contents.size, name, &fuzz_error));
	close(fd);
	return path;
}

struct vcs_repo *scratch_repo(const char *name, const struct vcs_hash *hash,
			      void (*fill)(struct vcs_repo *repo))
{
	static const char settings[] = "[uploadpack]\nallowFilter\nallowRefInWant\n"
				       "allowReachableSHA1InWant\nhideRefs = refs/hidden\n"
				       "[pack]\nthreads = 1\n";
	struct repo_layout layout = { hash, .bare = true, .branch = "main" };
	struct path path, config;
	struct vcs_repo *repo;
	bool is_new;

	REQUIRE(!path_join(&path, scratch_path(name).text, hash->name, &fuzz_error));
	is_new = !path_exists(path.text);
	if (is_new) {
		config = scratch_write("base-config", span_of_string(settings));
		layout.base_config = config.text;
		REQUIRE(!repo_create(path.text, &layout, &fuzz_error));
	}
	REQUIRE(!repo_open(&repo, path.text, &fuzz_error));
	if (is_new && fill)
		fill(repo);
	return repo;
}
