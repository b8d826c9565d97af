#include "objects/pack/hashed_output.h"

#include <stdlib.h>

static int write_to_file(void *file, struct span chunk, struct vcs_error *err)
{
	return newfile_write(file, chunk.data, chunk.size, err);
}

struct hashed_output *hashed_output_new(struct newfile *file, const struct vcs_hash *hash)
{
	struct hashed_output *output =
		aligned_alloc(_Alignof(struct hashed_output), sizeof(*output));

	if (!output)
		return NULL;
	output->sink = write_to_file;
	output->context = file;
	output->hash = hash;
	output->gathered = 0;
	if (hash)
		hash_init(&output->state, hash);
	return output;
}

int hashed_output_flush(struct hashed_output *output, struct vcs_error *err)
{
	size_t size = output->gathered;

	output->gathered = 0;
	if (output->hash)
		hash_update(&output->state, output->bytes, size);
	return size ? output->sink(output->context, span_of(output->bytes, size), err) : 0;
}

int hashed_output_write(struct hashed_output *output, const void *data, size_t size,
			struct vcs_error *err)
{
	struct span rest = span_of(data, size);
	int rc = 0;

	while (!rc && rest.size) {
		size_t step = MIN_OF(rest.size, HASHED_OUTPUT_SIZE - output->gathered);

		memcpy(output->bytes + output->gathered, rest.data, step);
		output->gathered += step;
		cursor_skip(&rest, step);
		if (output->gathered == HASHED_OUTPUT_SIZE)
			rc = hashed_output_flush(output, err);
	}
	return rc;
}

int hashed_output_finish(struct vcs_oid *checksum, struct hashed_output *output,
			 struct vcs_error *err)
{
	int rc = hashed_output_flush(output, err);

	*checksum = (struct vcs_oid){ { 0 } };
	hash_final(checksum->bytes, &output->state);
	return rc ? rc :
		    output->sink(output->context,
				 span_of(checksum->bytes, output->hash->digest_size), err);
}
