#include "lib/arena.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/system/system.h"

/* A multiple of any page size, and the size of a huge page. */
#define BLOCK_SIZE (2 * MIB)

struct arena_block {
	void *data;
	size_t size;
	bool mapped;
};

void arena_init(struct arena *arena, size_t heap_budget, const char *spill_dir)
{
	*arena = (struct arena){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.heap_left = heap_budget,
		.spill_dir = spill_dir,
		.spill_fd = -1,
	};
}

/* The file has no name, so no kill can leave it behind. */
static int open_spill_file(struct arena *arena, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, arena->spill_dir, ".vcs-scratch-XXXXXX", err);

	if (rc)
		return rc;
	arena->spill_fd = system_open_unnamed(arena->spill_dir);
	if (arena->spill_fd >= 0)
		return 0;
	arena->spill_fd = mkostemp(path.text, O_CLOEXEC);
	if (arena->spill_fd < 0)
		return error_from_errno(err, "cannot create a scratch file in %s",
					arena->spill_dir);
	unlink(path.text);
	return 0;
}

static int map_block(struct arena_block *block, struct arena *arena, struct vcs_error *err)
{
	int rc = arena->spill_fd < 0 ? open_spill_file(arena, err) : 0;

	if (rc)
		return rc;
	/* Reserving the space now turns a full disk into an error here, not a SIGBUS later. */
	if (system_grow_file(arena->spill_fd, arena->spill_size, block->size))
		return error_from_errno(err, "cannot grow a scratch file in %s", arena->spill_dir);
	block->data = mmap(NULL, block->size, PROT_READ | PROT_WRITE, MAP_SHARED, arena->spill_fd,
			   (off_t)arena->spill_size);
	if (block->data == MAP_FAILED)
		return error_from_errno(err, "cannot map a scratch file in %s", arena->spill_dir);
	block->mapped = true;
	arena->spill_size += block->size;
	return 0;
}

static int allocate_block(struct arena_block *block, struct arena *arena, struct vcs_error *err)
{
	block->data = aligned_alloc(BLOCK_SIZE, block->size);
	if (!block->data)
		return error_no_memory(err);
	memory_prefer_huge_pages(block->data, block->size);
	arena->heap_left -= block->size;
	return 0;
}

static int refill(struct arena_cursor *cursor, struct arena *arena, size_t size,
		  struct vcs_error *err)
{
	struct arena_block block = { .size = (size / BLOCK_SIZE + 1) * BLOCK_SIZE };
	int rc;

	pthread_mutex_lock(&arena->lock);
	rc = ARRAY_RESERVE(arena->blocks, arena->block_capacity, arena->block_count + 1, err);
	if (!rc)
		rc = block.size <= arena->heap_left ? allocate_block(&block, arena, err) :
						      map_block(&block, arena, err);
	if (!rc) {
		arena->blocks[arena->block_count++] = block;
		*cursor = (struct arena_cursor){ block.data, block.size };
	}
	pthread_mutex_unlock(&arena->lock);
	return rc;
}

int arena_take(void **out, struct arena *arena, struct arena_cursor *cursor, size_t size,
	       struct vcs_error *err)
{
	size_t rounded = (size + sizeof(uint32_t) - 1) & ~(sizeof(uint32_t) - 1);
	int rc = rounded < cursor->left ? 0 : refill(cursor, arena, rounded, err);

	if (rc)
		return rc;
	*out = cursor->next;
	cursor->next += rounded;
	cursor->left -= rounded;
	return 0;
}

void arena_release(struct arena *arena)
{
	for (size_t i = 0; i < arena->block_count; i++) {
		if (arena->blocks[i].mapped)
			munmap(arena->blocks[i].data, arena->blocks[i].size);
		else
			free(arena->blocks[i].data);
	}
	free(arena->blocks);
	if (arena->spill_fd >= 0)
		close(arena->spill_fd);
	pthread_mutex_destroy(&arena->lock);
	arena_init(arena, 0, NULL);
}
