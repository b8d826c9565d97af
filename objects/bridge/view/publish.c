/* The ways out of the scratch repository: into the real one, or onto a stream. */

#include <stdlib.h>
#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/move.h"
#include "objects/bridge/view/state.h"
#include "objects/map/writer.h"
#include "objects/pack/emitter.h"
#include "objects/pack/pack_index.h"

#define LARGEST_IN_MEMORY (16 * MIB)

/* Without this, a scratch repository that was pruned away would pass for an empty one. */
static int check_intact(const struct bridge_state *state, struct vcs_error *err)
{
	if (dir_has(state->dir.path, "HEAD") && dir_has(state->dir.path, "objects/pack"))
		return 0;
	return error_set(err, VCS_ECONFLICT,
			 "%s was removed during the transfer, as by `git prune`; try again",
			 state->dir.path);
}

/* Objects to put into a new pack of the scratch repository, whole. */
struct leftovers {
	struct oid_set ids;
	const struct pack *except; /* may be NULL */
	struct odb_reader reader;
	struct buffer body;
	struct pack pack; /* once written */
};

static int add_leftover(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	struct leftovers *rest = context;
	uint32_t position;

	if (rest->except && pack_find(&position, rest->except, id))
		return 0;
	return oid_set_add(NULL, NULL, &rest->ids, id, err);
}

static int describe(void *context, UNUSED unsigned worker, uint32_t entry, struct pack_item *item,
		    struct vcs_error *err)
{
	struct leftovers *rest = context;
	const struct vcs_oid *id = &rest->ids.list.ids[entry];
	struct object_info info;
	int rc = odb_read_info(&info, &rest->reader, id, err);

	if (rc)
		return rc;
	*item = (struct pack_item){ .kind = info.type, .level = COMPRESS_FAST, .size = info.size };
	if (info.size > LARGEST_IN_MEMORY) {
		item->form = PACK_ITEM_STREAMED;
		return 0;
	}
	rc = odb_read(&rest->body, &info.type, &rest->reader, id, err);
	item->data = buffer_span(&rest->body);
	return rc;
}

static int stream(void *context, UNUSED unsigned worker, uint32_t entry, chunk_sink *sink,
		  void *sink_context, struct vcs_error *err)
{
	struct leftovers *rest = context;

	return odb_stream(&rest->reader, &rest->ids.list.ids[entry], sink, sink_context, err);
}

/* Writes the pack, unless it would be empty, where the scratch repository does not look. */
static int pack_leftovers(struct leftovers *rest, struct vcs_repo *scratch, struct vcs_error *err)
{
	const struct oid_view ids = { rest->ids.list.ids, NULL, rest->ids.list.count };
	struct pack_emitter emitter = {
		.source = { rest, describe, stream },
		.threads = 1,
		.writer = { .skip_sync = true, .sharing = &scratch->sharing },
	};
	struct path index;
	int rc;

	if (!ids.count)
		return 0;
	rest->reader.odb = scratch->odb;
	rc = pack_writer_open(&emitter.writer, scratch->common_dir, scratch->hash,
			      (uint32_t)ids.count, err);
	if (!rc)
		rc = pack_emitter_finish(&emitter, &ids, err);
	if (!rc)
		rc = path_format(&index, err, "%s/pack-%s.idx", scratch->common_dir,
				 oid_hex(&emitter.checksum, scratch->hash).text);
	pack_emitter_release(&emitter);
	return rc ? rc : pack_open(&rest->pack, index.text, scratch->hash, err);
}

static void leftovers_release(struct leftovers *rest)
{
	oid_set_release(&rest->ids);
	odb_reader_release(&rest->reader);
	buffer_release(&rest->body);
	pack_release(&rest->pack);
}

/* *@out is for free(). */
static int list_own_packs(struct odb_pack **out, size_t *count, const struct bridge_state *state,
			  struct vcs_error *err)
{
	int rc = odb_list_packs(out, count, state->scratch->odb, NULL, NULL, err);

	while (*count && (*out)[*count - 1].store)
		--*count;
	return rc ? rc : check_intact(state, err);
}

int bridge_publish_pairs(struct bridge *bridge, struct vcs_error *err)
{
	struct bridge_state *state = bridge->state;
	struct vcs_repo *repo = bridge->repo;
	int rc;

	if (!state->scratch)
		return 0;
	rc = repo_check_unquarantined(repo, "record a transfer", err);
	if (!rc)
		rc = map_move(repo->common_dir, &repo->sharing, state->scratch->common_dir,
			      repo->hash, bridge->other, err);
	if (!rc)
		rc = check_intact(state, err);
	return rc ? rc : bridge_reopen_tables(bridge, err);
}

static int publish_pack(struct bridge *bridge, const struct pack *pack, struct vcs_error *err)
{
	const struct vcs_repo *repo = bridge->repo;
	struct path dir, data, index;
	struct vcs_oid name;
	int rc = path_join(&dir, odb_store_path(repo->odb, 0), "pack", err);

	if (!rc)
		rc = dir_create_shared(dir.text, &repo->sharing, err);
	if (!rc)
		rc = pack_reserve_name(&name, &bridge->state->keep, dir.text, repo->hash, err);
	if (!rc)
		rc = path_format(&data, err, "%s/pack-%s.pack", dir.text,
				 oid_hex(&name, repo->hash).text);
	if (!rc)
		rc = path_format(&index, err, "%s/pack-%s.idx", dir.text,
				 oid_hex(&name, repo->hash).text);
	if (rc)
		return rc;
	rc = move_file_synced(pack->path, data.text, "tmp_pack_", &repo->sharing, err);
	if (!rc)
		rc = move_file_synced(pack->index_path, index.text, "tmp_idx_", &repo->sharing,
				      err);
	/* Without an index the pack would only be litter that looks like damage. */
	if (rc && !path_exists(index.text))
		unlink(data.text);
	return rc;
}

static int publish(struct bridge *bridge, struct vcs_error *err)
{
	struct vcs_repo *scratch = bridge->state->scratch;
	struct leftovers loose = { 0 };
	struct odb_pack *packs = NULL;
	size_t count = 0;
	int rc;

	if (!scratch)
		return 0;
	rc = list_own_packs(&packs, &count, bridge->state, err);
	if (!rc)
		rc = odb_each_loose(scratch->odb, 0, add_leftover, &loose, err);
	if (!rc && (count || loose.ids.list.count))
		rc = repo_check_accepts_objects(bridge->repo, err);
	if (!rc)
		rc = pack_leftovers(&loose, scratch, err);
	if (!rc)
		rc = bridge_publish_pairs(bridge, err);
	/* The oldest first, since later ones build on it. */
	while (!rc && count)
		rc = publish_pack(bridge, packs[--count].pack, err);
	if (!rc && loose.pack.count)
		rc = publish_pack(bridge, &loose.pack, err);
	leftovers_release(&loose);
	free(packs);
	return rc;
}

/* A failure may have taken a pack out of the scratch repository, and a retry would not miss it. */
int bridge_publish(struct bridge *bridge, struct vcs_error *err)
{
	struct vcs_error *failure = &bridge->state->publish_failure;
	int rc = failure->code ? failure->code : publish(bridge, failure);

	failure->code = rc;
	return rc ? error_set(err, rc, "%s", failure->message) : 0;
}

struct pack_sender {
	struct hash_state checksum;
	chunk_sink *sink;
	void *context;
};

static int send_bytes(struct pack_sender *sender, struct span bytes, struct vcs_error *err)
{
	hash_update(&sender->checksum, bytes.data, bytes.size);
	return sender->sink(sender->context, bytes, err);
}

/* Offsets in a pack are relative, so the entries of several can simply follow each other. */
static int send_joined(const struct pack *first, const struct pack *second,
		       const struct vcs_hash *hash, struct pack_sender *sender,
		       struct vcs_error *err)
{
	const struct pack *const parts[] = { first, second };
	uint8_t header[PACK_HEADER_SIZE] = PACK_SIGNATURE "\0\0\0\2";
	struct vcs_oid checksum;
	int rc;

	if (first->count && !second->count)
		return sender->sink(sender->context, first->data, err);
	store_be32(header + PACK_HEADER_SIZE - sizeof(uint32_t), first->count + second->count);
	hash_init(&sender->checksum, hash);
	rc = send_bytes(sender, span_of(header, sizeof(header)), err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(parts); i++)
		if (parts[i]->count)
			rc = send_bytes(sender, pack_bytes_from(parts[i], PACK_HEADER_SIZE), err);
	hash_final(checksum.bytes, &sender->checksum);
	return rc ? rc :
		    sender->sink(sender->context, span_of(checksum.bytes, hash->digest_size), err);
}

/* git may refuse a pack that has an object twice, so only the largest pack goes as it is. */
static int split_objects(struct leftovers *rest, const struct bridge_state *state,
			 struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0, largest = 0;
	int rc = list_own_packs(&packs, &count, state, err);

	for (size_t i = 1; !rc && i < count; i++)
		if (packs[i].pack->data.size > packs[largest].pack->data.size)
			largest = i;
	if (!rc && count)
		rest->except = packs[largest].pack;
	for (size_t i = 0; !rc && i < count; i++) {
		const struct pack *pack = packs[i].pack;

		for (uint32_t at = 0; !rc && i != largest && at < pack->count; at++) {
			struct vcs_oid id = oid_from_raw(pack_id_at(pack, at), pack->hash);

			rc = add_leftover(rest, &id, err);
		}
	}
	free(packs);
	if (!rc)
		rc = odb_each_loose(state->scratch->odb, 0, add_leftover, rest, err);
	return rc ? rc : pack_leftovers(rest, state->scratch, err);
}

int bridge_send_scratch(struct bridge *bridge, chunk_sink *sink, void *context,
			struct vcs_error *err)
{
	struct pack_sender sender = { .sink = sink, .context = context };
	const struct pack none = { 0 };
	struct leftovers rest = { 0 };
	int rc = bridge->state->scratch ? split_objects(&rest, bridge->state, err) : 0;

	if (!rc)
		rc = send_joined(rest.except ? rest.except : &none, &rest.pack, bridge->repo->hash,
				 &sender, err);
	leftovers_release(&rest);
	return rc;
}
