#include "objects/format/object.h"

/* Enough to keep every lane of a batch kernel busy, few enough for the stack. */
#define JOBS_PER_BATCH 256
#define MAX_SIZE_DIGITS 20
#define COLLISION_ATTACK "is part of a SHA-1 collision attack; distrust its source"

static const struct {
	char text[8];
	uint8_t size;
} type_names[] = {
	[VCS_OBJECT_NONE] = { "object", 6 }, [VCS_OBJECT_COMMIT] = { "commit", 6 },
	[VCS_OBJECT_TREE] = { "tree", 4 },   [VCS_OBJECT_BLOB] = { "blob", 4 },
	[VCS_OBJECT_TAG] = { "tag", 3 },
};

const char *object_type_name(enum vcs_object_type type)
{
	return type_names[(size_t)type < ARRAY_SIZE(type_names) ? type : VCS_OBJECT_NONE].text;
}

enum vcs_object_type object_type_parse(struct span name)
{
	for (enum vcs_object_type type = VCS_OBJECT_COMMIT; type <= VCS_OBJECT_TAG; type++)
		if (span_equal(name, span_of(type_names[type].text, type_names[type].size)))
			return type;
	return VCS_OBJECT_NONE;
}

struct object_header object_header(enum vcs_object_type type, uint64_t size)
{
	struct object_header header = { .size = type_names[type].size };
	uint8_t digits[MAX_SIZE_DIGITS];
	size_t count = 0;

	memcpy(header.bytes, type_names[type].text, sizeof(type_names[type].text));
	header.bytes[header.size++] = ' ';
	do {
		digits[count++] = (uint8_t)('0' + size % 10);
		size /= 10;
	} while (size);
	while (count)
		header.bytes[header.size++] = digits[--count];
	header.bytes[header.size++] = '\0';
	return header;
}

bool cursor_take_object_header(enum vcs_object_type *type, uint64_t *size, struct span *in)
{
	struct span rest = *in, name, digits;

	if (!cursor_take_until(&name, &rest, ' ') || !cursor_take_until(&digits, &rest, '\0'))
		return false;
	/* A padded size would give the same object a second name. */
	if (digits.size > 1 && digits.data[0] == '0')
		return false;
	*type = object_type_parse(name);
	if (*type == VCS_OBJECT_NONE || !cursor_take_decimal(size, &digits) || digits.size)
		return false;
	*in = rest;
	return true;
}

/* Only its address matters. */
static const struct vcs_hash plain_sha1;

const struct vcs_hash *object_id_hash(const struct vcs_hash *hash, bool skip_detection)
{
	return skip_detection && hash == hash_sha1() ? &plain_sha1 : hash;
}

static const struct vcs_hash *algorithm_for(const struct vcs_hash *hash)
{
	if (hash == hash_sha1())
		return hash_sha1dc();
	return hash == &plain_sha1 ? hash_sha1() : hash;
}

void object_id_begin(struct hash_state *state, const struct vcs_hash *hash,
		     enum vcs_object_type type, uint64_t size)
{
	struct object_header header = object_header(type, size);

	hash_init(state, algorithm_for(hash));
	hash_update(state, header.bytes, header.size);
}

struct vcs_oid object_id_end(struct hash_state *state)
{
	struct vcs_oid id = { { 0 } };

	hash_final(id.bytes, state);
	return id;
}

struct vcs_oid object_id(const struct vcs_hash *hash, enum vcs_object_type type, struct span body)
{
	struct hash_state state;

	object_id_begin(&state, hash, type, body.size);
	hash_update(&state, body.data, body.size);
	return object_id_end(&state);
}

static bool is_refusal(const struct vcs_oid *id, const struct vcs_hash *hash)
{
	return hash == hash_sha1() && oid_is_zero(id);
}

int object_check_collision(const struct vcs_oid *id, const struct vcs_hash *hash, const char *name,
			   struct vcs_error *err)
{
	return is_refusal(id, hash) ? error_set(err, VCS_ECONFLICT, "%s " COLLISION_ATTACK, name) :
				      0;
}

bool error_is_collision_attack(const struct vcs_error *err)
{
	return err && err->code == VCS_ECONFLICT && strstr(err->message, COLLISION_ATTACK);
}

static int refuse(enum vcs_object_type type, struct span body, struct vcs_error *err)
{
	struct vcs_oid id = object_id(&plain_sha1, type, body);

	return error_set(err, VCS_ECONFLICT, "%s %s " COLLISION_ATTACK, object_type_name(type),
			 oid_hex(&id, hash_sha1()).text);
}

int object_id_checked(struct vcs_oid *out, const struct vcs_hash *hash, enum vcs_object_type type,
		      struct span body, struct vcs_error *err)
{
	*out = object_id(hash, type, body);
	return is_refusal(out, hash) ? refuse(type, body, err) : 0;
}

struct vcs_oid empty_tree_id(const struct vcs_hash *hash)
{
	return object_id(hash, VCS_OBJECT_TREE, span_of_string(""));
}

int object_ids(const struct vcs_hash *hash, const struct object_job *jobs, size_t count,
	       struct vcs_error *err)
{
	struct object_header headers[JOBS_PER_BATCH];
	struct hash_job batch[JOBS_PER_BATCH];

	for (size_t done = 0; done < count; done += JOBS_PER_BATCH) {
		size_t batch_size = MIN_OF(count - done, JOBS_PER_BATCH);

		for (size_t i = 0; i < batch_size; i++) {
			const struct object_job *job = &jobs[done + i];

			*job->id = (struct vcs_oid){ { 0 } };
			headers[i] = object_header(job->type, job->body.size);
			batch[i] = (struct hash_job){
				.prefix = headers[i].bytes,
				.prefix_size = headers[i].size,
				.data = job->body.data,
				.size = job->body.size,
				.digest = job->id->bytes,
			};
		}
		hash_batch(algorithm_for(hash), batch, batch_size);
	}
	for (size_t i = 0; i < count; i++)
		if (is_refusal(jobs[i].id, hash))
			return refuse(jobs[i].type, jobs[i].body, err);
	return 0;
}
