#include "cli/checksum/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/support/output.h"
#include "lib/file.h"
#include "lib/ordered.h"
#include "lib/parallel.h"
#include "objects/format/object.h"

#define MAX_GROUP 64
#define GROUPS_PER_THREAD 16 /* enough to even out files of different sizes */
/* A file under this size joins a batch; a larger one streams in pieces that stay in cache. */
#define PIECE_SIZE (128 * KIB)
#define BATCH_SIZE (512 * KIB)

struct sum_worker {
	_Alignas(CACHE_LINE) uint8_t bytes[BATCH_SIZE + PIECE_SIZE];
	size_t used;
	const struct vcs_hash *algorithm; /* of the batch */
	struct hash_job batch[MAX_GROUP];
	size_t batch_count;
};

struct sum_run {
	const struct sum_job *job;
	size_t group_size;
	struct sum_worker **workers; /* each made on first use */
	struct buffer text;
};

int sum_start(struct hash_state *state, const struct checksum *sum, struct hash_params params,
	      struct vcs_error *err)
{
	params.digest_size = sum->size;
	return hash_init_params(state, sum->algorithm, NULL, &params, err);
}

static void finish_batch(struct sum_worker *worker)
{
	if (worker->batch_count)
		hash_batch(worker->algorithm, worker->batch, worker->batch_count);
	worker->batch_count = 0;
	worker->used = 0;
}

static bool can_batch(const struct checksum *sum, const struct hash_params *params)
{
	return sum->size == sum->algorithm->digest_size && !params->key.size &&
	       !params->salt.size && !params->personal.size;
}

/* The digest is ready only after finish_batch(). */
static int hash_fd(struct checksum *sum, struct sum_worker *worker,
		   const struct hash_params *params, int fd, const char *name,
		   struct vcs_error *err)
{
	struct hash_state state;
	uint8_t *piece;
	size_t got;
	int rc;

	if (worker->used > BATCH_SIZE || worker->algorithm != sum->algorithm)
		finish_batch(worker);
	worker->algorithm = sum->algorithm;
	piece = worker->bytes + worker->used;
	rc = fd_read(&got, fd, piece, PIECE_SIZE, name, err);
	if (!rc && got < PIECE_SIZE && can_batch(sum, params)) {
		worker->batch[worker->batch_count++] =
			(struct hash_job){ .data = piece, .size = got, .digest = sum->digest };
		worker->used += got;
		return 0;
	}
	if (!rc)
		rc = sum_start(&state, sum, *params, err);
	while (!rc) {
		hash_update(&state, piece, got);
		if (got < PIECE_SIZE) {
			hash_final(sum->digest, &state);
			break;
		}
		rc = fd_read(&got, fd, piece, PIECE_SIZE, name, err);
	}
	return rc;
}

/* Unlike file_open(), this takes pipes and devices. */
static int hash_path(struct checksum *sum, struct sum_worker *worker,
		     const struct hash_params *params, const char *path, struct vcs_error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int rc;

	if (fd < 0)
		return error_from_errno(err, "cannot open '%s'", path);
	rc = hash_fd(sum, worker, params, fd, path, err);
	close(fd);
	return rc;
}

static struct sum_worker *worker_at(struct sum_run *run, unsigned index)
{
	if (!run->workers[index])
		run->workers[index] = parallel_state_new(1, sizeof(struct sum_worker));
	return run->workers[index];
}

static const struct sum_file *group_at(size_t *count, const struct sum_run *run, size_t index)
{
	size_t first = index * run->group_size;

	*count = MIN_OF(run->group_size, run->job->count - first);
	return run->job->files + first;
}

static bool is_detecting(const struct sum_job *job, const struct sum_file *file)
{
	return job->detect_collisions && file->sum.algorithm == hash_sha1();
}

static int check_collision(const struct checksum *sum, const char *name, struct vcs_error *err)
{
	struct vcs_oid digest = { { 0 } };

	memcpy(digest.bytes, sum->digest, sum->size);
	return object_check_collision(&digest, hash_sha1(),
				      names_stdin(name) ? "standard input" : name, err);
}

/* Leaves the group's results in @out, and after them the message of each that failed. */
static int hash_group(void *context, unsigned worker_index, size_t index, struct buffer *out,
		      struct vcs_error *err)
{
	struct sum_run *run = context;
	struct sum_worker *worker = worker_at(run, worker_index);
	struct sum_result results[MAX_GROUP];
	size_t count;
	const struct sum_file *files = group_at(&count, run, index);

	if (!worker || !buffer_extend(out, count * sizeof(*results)))
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		struct vcs_error failure;

		results[i] = (struct sum_result){ .sum = files[i].sum };
		if (is_detecting(run->job, &files[i]))
			results[i].sum.algorithm = hash_sha1dc();
		if (!names_stdin(files[i].name))
			results[i].rc = hash_path(&results[i].sum, worker, &run->job->params,
						  files[i].name, &failure);
		if (results[i].rc)
			buffer_append(out, failure.message, strlen(failure.message) + 1);
	}
	finish_batch(worker);
	memcpy(out->data, results, count * sizeof(*results));
	return buffer_check(out, err);
}

static int report_group(void *context, unsigned worker_index, size_t index, struct span group,
			struct vcs_error *err)
{
	struct sum_run *run = context;
	const struct sum_job *job = run->job;
	struct sum_worker *worker = worker_at(run, worker_index);
	size_t count;
	const struct sum_file *files = group_at(&count, run, index);
	const char *messages = (const char *)group.data + count * sizeof(struct sum_result);
	int rc = worker ? 0 : error_no_memory(err);

	for (size_t i = 0; !rc && i < count; i++) {
		struct sum_result result;
		struct vcs_error failure;

		memcpy(&result, group.data + i * sizeof(result), sizeof(result));
		if (names_stdin(files[i].name)) {
			/* Read here, in order, because it may be named twice. */
			result.rc = hash_fd(&result.sum, worker, &job->params, STDIN_FILENO,
					    "standard input", &failure);
			result.failure = failure.message;
			finish_batch(worker);
		} else if (result.rc) {
			result.failure = messages;
			messages += strlen(messages) + 1;
		}
		result.sum.algorithm = files[i].sum.algorithm;
		if (!result.rc && is_detecting(job, &files[i])) {
			result.rc = check_collision(&result.sum, files[i].name, &failure);
			result.failure = failure.message;
		}
		job->report(job->context, &run->text, &files[i], &result);
		rc = output_buffer(&run->text, err);
	}
	/* An interrupted run then keeps the lines of the files that it finished. */
	return rc ? rc : output_flush(err);
}

int sum_files(const struct sum_job *job, struct vcs_error *err)
{
	unsigned threads = parallel_thread_count(job->threads);
	struct sum_run run = {
		.job = job,
		.group_size = MIN_OF(job->count / threads / GROUPS_PER_THREAD + 1, MAX_GROUP),
		.workers = array_new(threads, sizeof(struct sum_worker *)),
	};
	struct ordered_job ordered = {
		.threads = threads,
		.count = (job->count + run.group_size - 1) / run.group_size,
		.memory = 16 * MIB,
		.context = &run,
		.produce = hash_group,
		.consume = report_group,
	};
	int rc = run.workers ? ordered_run(&ordered, err) : error_no_memory(err);

	for (unsigned i = 0; run.workers && i < threads; i++)
		free(run.workers[i]);
	free(run.workers);
	buffer_release(&run.text);
	return rc;
}
