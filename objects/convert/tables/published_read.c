#include <stdlib.h>

#include "objects/convert/tables/published.h"
#include "objects/format/fields.h"
#include "objects/format/tree.h"
#include "objects/map/text.h"
#include "objects/repo/advice.h"
#include "objects/repo/refs/refs.h"
#include "objects/store/checked.h"

/* Ten million pairs. A few bytes of a pack could otherwise ask for any amount of memory. */
#define MAX_PUBLISHED_BYTES (1024 * (uint64_t)MIB)
#define BLAME "cannot use " PUBLISHED_PREFIX

struct publication {
	struct odb_reader reader;
	uint64_t bytes_read;
	struct vcs_oid pairs; /* both are zero if there is no ref */
	struct vcs_oid originals;
};

int published_blame(int rc, const struct vcs_hash *old_hash, const struct vcs_hash *new_hash,
		    struct vcs_error *err)
{
	if (!rc || rc == VCS_ENOMEM)
		return rc;
	return error_wrap(err, rc == VCS_ENOTFOUND ? VCS_ECORRUPT : rc,
			  BLAME "%s-%s; fetch it anew, or delete it with `%s update-ref -d`",
			  old_hash->name, new_hash->name, advice_for(new_hash, "git", "vcs"));
}

bool published_is_blamed(const struct vcs_error *err)
{
	return err && strstr(err->message, BLAME);
}

static int read_object(struct buffer *out, struct publication *self, const struct vcs_oid *id,
		       enum vcs_object_type wanted, struct vcs_error *err)
{
	const struct oid_hex hex = oid_hex(id, odb_hash(self->reader.odb));
	struct object_info info;
	int rc = odb_read_info(&info, &self->reader, id, err);

	if (rc)
		return rc;
	if (info.type != wanted)
		return error_set(err, VCS_ECORRUPT, "%s is no %s", hex.text,
				 object_type_name(wanted));
	if (info.size > MAX_PUBLISHED_BYTES - self->bytes_read)
		return error_set(err, VCS_ELIMIT, "with %s it is larger than 1 GiB", hex.text);
	self->bytes_read += info.size;
	return odb_read_checked(out, &info.type, &self->reader, id, err);
}

static int read_root(struct publication *self, const struct vcs_oid *tip, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(self->reader.odb);
	struct buffer body = { 0 };
	struct commit_fields commit;
	struct tree_entry entry;
	struct span in;
	int rc = read_object(&body, self, tip, VCS_OBJECT_COMMIT, err);

	if (!rc)
		rc = commit_parse(&commit, buffer_span(&body), hash, err);
	if (!rc)
		rc = read_object(&body, self, &commit.tree, VCS_OBJECT_TREE, err);
	for (in = buffer_span(&body);
	     !rc && cursor_take_tree_entry(&entry, &in, hash->digest_size);) {
		if (span_is(entry.name, PUBLISHED_PAIRS))
			self->pairs = oid_from_raw(entry.id, hash);
		else if (span_is(entry.name, PUBLISHED_ORIGINALS))
			self->originals = oid_from_raw(entry.id, hash);
	}
	if (!rc && (in.size || oid_is_zero(&self->pairs)))
		rc = error_set(err, VCS_ECORRUPT, "its tree has no file '" PUBLISHED_PAIRS "'");
	buffer_release(&body);
	return rc;
}

static int publication_open(struct publication *self, struct vcs_repo *repo,
			    const struct vcs_hash *old_hash, const struct vcs_hash *new_hash,
			    struct vcs_error *err)
{
	char *name = published_ref_name(old_hash, new_hash);
	struct vcs_oid tip;
	int rc = name ? refs_resolve(&tip, repo, name, err) : error_no_memory(err);

	free(name);
	self->reader.odb = repo->odb;
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	return read_root(self, &tip, err);
}

struct pair_reading {
	const struct vcs_hash *own;
	const struct vcs_hash *other;
	map_pair_visitor *visit;
	void *context;
};

static int check_pair(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	const struct pair_reading *reading = context;

	if (pair->flags & MAP_PADDED && !map_pair_is_padding(pair, reading->own, reading->other))
		return error_set(err, VCS_ECORRUPT,
				 "it says \"" MAP_TEXT_PADDED
				 "\", but neither id is the other one padded");
	return reading->visit(reading->context, pair, err);
}

static int read_pairs(struct publication *self, struct pair_reading *reading, struct vcs_error *err)
{
	struct map_text text = { .path = PUBLISHED_PAIRS };
	int rc = read_object(&text.contents, self, &self->pairs, VCS_OBJECT_BLOB, err);

	if (!rc)
		rc = map_text_each(&text, reading->own, reading->other, check_pair, reading, err);
	map_text_release(&text);
	return rc;
}

int published_each_pair(struct vcs_repo *repo, const struct vcs_hash *own,
			const struct vcs_hash *other, map_pair_visitor *visit, void *context,
			struct vcs_error *err)
{
	const struct vcs_hash *const hashes[] = { other, own, other };
	struct pair_reading reading = { own, other, visit, context };
	int rc = 0;

	for (size_t i = 0; !rc && i + 1 < ARRAY_SIZE(hashes); i++) {
		struct publication self = { 0 };

		rc = publication_open(&self, repo, hashes[i], hashes[i + 1], err);
		if (!rc && !oid_is_zero(&self.pairs))
			rc = read_pairs(&self, &reading, err);
		rc = published_blame(rc, hashes[i], hashes[i + 1], err);
		odb_reader_release(&self.reader);
	}
	return rc;
}

struct id_search {
	struct known_ids *ids;
	struct oid_set wanted;
};

static int take_wanted(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct id_search *search = context;

	return oid_set_contains(&search->wanted, &pair->own) ?
		       known_ids_add(search->ids, pair, err) :
		       0;
}

int published_find_ids(struct vcs_repo *repo, struct known_ids *ids, const struct oid_list *unknown,
		       struct vcs_error *err)
{
	struct id_search search = { .ids = ids };
	struct map_pair known;
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++)
		if (!known_ids_find(&known, ids, &unknown->ids[i]))
			rc = oid_set_add(NULL, NULL, &search.wanted, &unknown->ids[i], err);
	if (!rc && search.wanted.list.count)
		rc = published_each_pair(repo, ids->from, ids->to, take_wanted, &search, err);
	oid_set_release(&search.wanted);
	return rc;
}

static int read_original(struct map_builder *out, struct publication *self,
			 const struct tree_entry *entry, const struct map_table *table,
			 struct vcs_error *err)
{
	const struct vcs_oid blob = oid_from_raw(entry->id, out->batch.own_hash);
	struct buffer body = { 0 };
	struct map_pair pair = { 0 }, recorded;
	struct object_info info;
	struct span bytes;
	int rc;

	if (!oid_parse(&pair.own, entry->name, out->batch.own_hash))
		return error_set(err, VCS_ECORRUPT, "a name in '" PUBLISHED_ORIGINALS "' is no id");
	if (table && map_table_find(&recorded, table, MAP_OWN, &pair.own))
		return 0;
	rc = odb_read_info(&info, &self->reader, &pair.own, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	if (info.type != VCS_OBJECT_COMMIT && info.type != VCS_OBJECT_TAG)
		return error_set(err, VCS_ECORRUPT, "%.*s is a %s, which has no original",
				 SPAN_ARG(entry->name), object_type_name(info.type));
	rc = read_object(&body, self, &blob, VCS_OBJECT_BLOB, err);
	bytes = buffer_span(&body);
	if (!rc)
		rc = object_id_checked(&pair.other, out->batch.other_hash, info.type, bytes, err);
	if (!rc)
		rc = map_builder_add(out, &pair, &bytes, err);
	buffer_release(&body);
	return rc;
}

static int skip_pair(UNUSED void *context, UNUSED const struct map_pair *pair,
		     UNUSED struct vcs_error *err)
{
	return 0;
}

int published_read_originals(struct map_builder *out, struct vcs_repo *repo,
			     const struct map_table *table, struct vcs_error *err)
{
	struct pair_reading version_check = { repo->hash, out->batch.other_hash, skip_pair, NULL };
	struct publication self = { 0 };
	struct buffer tree = { 0 };
	struct tree_entry entry;
	struct span in;
	int rc = publication_open(&self, repo, out->batch.other_hash, repo->hash, err);

	if (!rc && !oid_is_zero(&self.originals)) {
		rc = read_pairs(&self, &version_check, err);
		if (!rc)
			rc = read_object(&tree, &self, &self.originals, VCS_OBJECT_TREE, err);
	}
	in = buffer_span(&tree);
	while (!rc && cursor_take_tree_entry(&entry, &in, repo->hash->digest_size))
		rc = read_original(out, &self, &entry, table, err);
	if (!rc && in.size)
		rc = error_set(err, VCS_ECORRUPT,
			       "the tree '" PUBLISHED_ORIGINALS "' is malformed");
	buffer_release(&tree);
	odb_reader_release(&self.reader);
	return published_blame(rc, out->batch.other_hash, repo->hash, err);
}

int published_has_originals(bool *out, struct vcs_repo *repo, const struct vcs_hash *other,
			    const struct map_table *table, struct vcs_error *err)
{
	struct map_builder found = { .batch = { repo->hash, other } };
	int rc = published_read_originals(&found, repo, table, err);

	*out = !rc && found.batch.count;
	map_builder_release(&found);
	return rc;
}
