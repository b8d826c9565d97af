/* Packs and their indexes, through all three readers: index-pack, lookups and the bulk walk. */

#include <unistd.h>

#include "objects/repo/incoming/incoming.h"
#include "objects/store/bulk/walk.h"
#include "t/fuzz/fuzz.h"

#define STORE "objects"
#define PACK_NAME STORE "/pack/pack-1.pack"
#define INDEX_NAME STORE "/pack/pack-1.idx"
/* Small, so that bases are evicted. */
#define CACHE_SIZE (16 * KIB)

static bool matches_its_name(struct odb_reader *reader, const struct vcs_oid *id)
{
	struct buffer body = { 0 }, streamed = { 0 };
	enum vcs_object_type type;
	struct object_info info;
	bool has_info = accepted(odb_read_info(&info, reader, id, &fuzz_error));
	bool streams = accepted(odb_stream(reader, id, collect, &streamed, &fuzz_error));
	bool valid = accepted(odb_read(&body, &type, reader, id, &fuzz_error));

	if (valid) {
		struct vcs_oid actual = object_id(odb_hash(reader->odb), type, buffer_span(&body));

		REQUIRE(!has_info || (info.type == type && info.size == body.size));
		REQUIRE(!streams || span_equal(buffer_span(&streamed), buffer_span(&body)));
		valid = oid_equal(id, &actual);
	}
	buffer_release(&body);
	buffer_release(&streamed);
	return valid;
}

static bool look_up_all(struct odb *odb)
{
	const struct vcs_hash *hash = odb_hash(odb);
	struct odb_reader reader = { .odb = odb, .cache_size = CACHE_SIZE };
	struct pack pack;
	bool valid;

	if (!accepted(pack_open(&pack, scratch_path(INDEX_NAME).text, hash, &fuzz_error)))
		return false;
	valid = accepted(pack_verify_index(&pack, &fuzz_error));
	for (uint32_t i = 0; i < pack.count; i++) {
		struct vcs_oid id = oid_from_raw(pack_id_at(&pack, i), hash);
		uint32_t position;

		REQUIRE(pack_find(&position, &pack, &id) || !valid);
		valid &= matches_its_name(&reader, &id);
	}
	odb_reader_release(&reader);
	pack_release(&pack);
	return valid;
}

struct tally {
	const struct inventory *inventory;
	size_t sound;
	size_t damaged;
};

static int count_sound(void *context, unsigned worker, struct walk_object *const *objects,
		       size_t count, struct vcs_error *err)
{
	struct tally *tally = context;

	(void)worker, (void)err;
	for (size_t i = 0; i < count; i++) {
		const struct walk_object *object = objects[i];
		struct vcs_oid id = object_id(tally->inventory->hash, object->type, object->body);

		REQUIRE(object->streamed || oid_equal(&id, &tally->inventory->ids[object->number]));
	}
	tally->sound += count;
	return 0;
}

static int count_damaged(void *context, unsigned worker, uint32_t number,
			 const struct vcs_error *damage, struct vcs_error *err)
{
	struct tally *tally = context;

	(void)worker, (void)err;
	REQUIRE(number < tally->inventory->count && damage->message[0]);
	tally->damaged++;
	return 0;
}

/* The walk passes no object that is not what its name says, and leaves none out in silence. */
static bool walk_all(struct odb *odb)
{
	const struct inventory_options options = { .threads = 1 };
	struct inventory inventory = { 0 };
	struct tally tally = { .inventory = &inventory };
	const struct walk walk = { .inventory = &inventory,
				   .threads = 1,
				   .context = &tally,
				   .visit = count_sound,
				   .damaged = count_damaged };
	bool valid = accepted(inventory_build(&inventory, odb, &options, &fuzz_error)) &&
		     accepted(walk_run(&walk, &fuzz_error));
	size_t distinct = 0;

	for (uint32_t i = 0; valid && i < inventory.count; i++)
		distinct += !(inventory.objects[i].flags & STORED_DUPLICATE);
	REQUIRE(!valid || tally.sound + tally.damaged == distinct);
	inventory_release(&inventory);
	return valid && !tally.damaged;
}

static bool read_store(const struct vcs_hash *hash)
{
	struct odb *odb;
	bool valid;

	REQUIRE(!odb_open(&odb, scratch_path(STORE).text, hash, &fuzz_error));
	valid = look_up_all(odb);
	valid &= walk_all(odb);
	odb_free(odb);
	return valid;
}

static void write_pack(struct buffer *pack, struct span bytes, const struct fuzz_input *input)
{
	buffer_append_span(pack, bytes);
	if (!input->verbatim) {
		repair_stored_streams(pack);
		repair_trailer(pack, input->hash);
	}
	scratch_write(PACK_NAME, buffer_span(pack));
}

/* Whatever index-pack lets in can be read. */
bool fuzz_pack(const struct fuzz_input *input)
{
	const struct incoming_options options = { .hash = input->hash, .threads = 1 };
	const struct path pack_path = scratch_path(PACK_NAME),
			  index_path = scratch_path(INDEX_NAME);
	const struct pack_paths paths = { pack_path.text, index_path.text };
	struct incoming_result result;
	struct buffer pack = { 0 };
	bool valid;

	write_pack(&pack, input->bytes, input);
	unlink(paths.index);
	valid = accepted(index_pack_file(&result, paths, &options, &fuzz_error));
	REQUIRE(valid == path_exists(paths.index));
	REQUIRE(!valid || read_store(input->hash));
	buffer_release(&pack);
	return valid;
}

/* An index, then its pack, which nothing has checked. */
bool fuzz_idx(const struct fuzz_input *input)
{
	const size_t id_size = input->hash->digest_size;
	struct buffer index = { 0 }, pack = { 0 };
	struct span rest = input->bytes;

	buffer_append_span(&index, take_part(&rest));
	write_pack(&pack, rest, input);
	if (!input->verbatim && index.size >= 2 * id_size && pack.size >= id_size) {
		memcpy(index.data + index.size - 2 * id_size, pack.data + pack.size - id_size,
		       id_size);
		repair_trailer(&index, input->hash);
	}
	scratch_write(INDEX_NAME, buffer_span(&index));
	buffer_release(&index);
	buffer_release(&pack);
	return read_store(input->hash);
}
