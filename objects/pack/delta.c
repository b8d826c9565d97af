#include "objects/pack/delta.h"

#include <inttypes.h>

#include "objects/format/object.h"
#include "objects/pack/varint.h"

/* A copy's low bits say which of four offset bytes and three size bytes follow. */
#define OP_COPY 0x80
#define COPY_FIELD_BYTES 7
#define COPY_IMPLIED_SIZE 0x10000
#define COPY_MAX_SIZE 0xffffff
#define INSERT_MAX_SIZE 0x7f

bool cursor_take_delta_header(uint64_t *base_size, uint64_t *result_size, struct span *in)
{
	struct span rest = *in;

	if (!cursor_take_size_varint(base_size, &rest) ||
	    !cursor_take_size_varint(result_size, &rest))
		return false;
	*in = rest;
	return true;
}

static ALWAYS_INLINE bool take_op(struct delta_op *out, struct span *in)
{
	struct span rest = *in, literal;
	uint64_t fields = 0;
	uint8_t code, byte;

	if (!cursor_take_byte(&code, &rest) || !code)
		return false;
	if (code & OP_COPY) {
		for (unsigned present = code - OP_COPY; present; present &= present - 1) {
			if (!cursor_take_byte(&byte, &rest))
				return false;
			fields |= (uint64_t)byte << (8 * __builtin_ctz(present));
		}
		*out = (struct delta_op){
			.offset = (uint32_t)fields,
			.size = fields >> 32 ? (uint32_t)(fields >> 32) : COPY_IMPLIED_SIZE,
		};
	} else {
		if (!cursor_take(&literal, &rest, code))
			return false;
		*out = (struct delta_op){ .literal = literal.data, .size = code };
	}
	*in = rest;
	return true;
}

bool cursor_take_delta_op(struct delta_op *out, struct span *in)
{
	return take_op(out, in);
}

/* Checks the instructions, and carries them out if there is an @out. */
static int run_ops(uint8_t *out, struct span base, struct span delta, struct vcs_error *err)
{
	uint64_t base_size, size, done = 0;
	struct delta_op op;

	if (!cursor_take_delta_header(&base_size, &size, &delta))
		return error_set(err, VCS_ECORRUPT, "the delta's header is malformed");
	while (take_op(&op, &delta)) {
		if (!op.literal && (uint64_t)op.offset + op.size > base.size)
			return error_set(err, VCS_ECORRUPT,
					 "the delta copies from outside its base");
		if (out && done + op.size <= size)
			memcpy(out + done, op.literal ? op.literal : base.data + op.offset,
			       op.size);
		done += op.size;
	}
	if (delta.size)
		return error_set(err, VCS_ECORRUPT, "the delta has a malformed instruction");
	if (done != size)
		return error_set(err, VCS_ECORRUPT,
				 "the delta gives %" PRIu64 " bytes instead of the stated %" PRIu64,
				 done, size);
	return 0;
}

int delta_result_size(size_t *size, struct span base, struct span delta, struct vcs_error *err)
{
	struct span ops = delta;
	uint64_t base_size, result_size;
	int rc;

	if (!cursor_take_delta_header(&base_size, &result_size, &ops))
		return error_set(err, VCS_ECORRUPT, "the delta's header is malformed");
	if (base_size != base.size)
		return error_set(err, VCS_ECORRUPT,
				 "the delta needs a base of %" PRIu64
				 " bytes, but its base has %zu",
				 base_size, base.size);
	*size = (size_t)result_size;
	if (result_size <= OBJECT_MAX_HELD_SIZE)
		return 0;
	rc = run_ops(NULL, base, delta, err);
	return rc ? rc :
		    error_set(
			    err, VCS_ELIMIT,
			    "the delta gives %" PRIu64
			    " bytes, over the limit of 2 GiB; in the SHA-1 or SHA-256 repository that it came from, `git -c core.bigFileThreshold=512m repack -adf` stores the object whole",
			    result_size);
}

int delta_apply_into(uint8_t *out, struct span base, struct span delta, struct vcs_error *err)
{
	return run_ops(out, base, delta, err);
}

int delta_apply(struct buffer *out, struct span base, struct span delta, struct vcs_error *err)
{
	size_t size;
	int rc = delta_result_size(&size, base, delta, err);

	buffer_clear(out);
	/* Where the memory is there already, a lie costs nothing and one pass will do. */
	if (!rc && size >= out->capacity)
		rc = run_ops(NULL, base, delta, err);
	if (!rc && !buffer_extend(out, size))
		rc = error_set(err, VCS_ENOMEM,
			       "out of memory for the %zu bytes that the delta gives", size);
	return rc ? rc : run_ops(out->data, base, delta, err);
}

void delta_put_header(struct buffer *delta, uint64_t base_size, uint64_t result_size)
{
	uint8_t header[DELTA_MAX_HEADER_SIZE];
	size_t size = put_size_varint(header, base_size);

	size += put_size_varint(header + size, result_size);
	buffer_append(delta, header, size);
}

void delta_put_copy(struct buffer *delta, uint32_t offset, size_t size)
{
	while (size) {
		uint32_t step = (uint32_t)MIN_OF(size, COPY_MAX_SIZE);
		uint64_t fields = offset | (step == COPY_IMPLIED_SIZE ? 0 : (uint64_t)step << 32);
		uint8_t *op = buffer_extend(delta, 1 + COPY_FIELD_BYTES);
		unsigned code = OP_COPY;
		size_t used = 1;

		if (!op)
			return;
		for (unsigned i = 0; i < COPY_FIELD_BYTES; i++, fields >>= 8) {
			unsigned present = (uint8_t)fields != 0;

			op[used] = (uint8_t)fields;
			used += present;
			code |= present << i;
		}
		op[0] = (uint8_t)code;
		delta->size -= 1 + COPY_FIELD_BYTES - used;
		offset += step;
		size -= step;
	}
}

void delta_put_insert(struct buffer *delta, struct span bytes)
{
	struct span piece;

	while (bytes.size && cursor_take(&piece, &bytes, MIN_OF(bytes.size, INSERT_MAX_SIZE))) {
		buffer_append_byte(delta, (uint8_t)piece.size);
		buffer_append_span(delta, piece);
	}
}
