/* Trees, commits and tags. */

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/format/syntax/syntax.h"
#include "objects/format/translate.h"
#include "t/fuzz/fuzz.h"

/* Stands in for a translation table: an id's other name is its hash. */
struct renaming {
	const struct vcs_hash *to;
	struct oid_list old_ids;
	struct oid_list new_ids;
};

static int rename_link(struct vcs_oid *out, void *context, const struct object_link *link,
		       struct vcs_error *err)
{
	struct renaming *renaming = context;
	int rc = oid_list_add(&renaming->old_ids, &link->id, err);

	*out = object_id(renaming->to, VCS_OBJECT_BLOB, span_of(&link->id, sizeof(link->id)));
	return rc ? rc : oid_list_add(&renaming->new_ids, out, err);
}

static int restore_link(struct vcs_oid *out, void *context, const struct object_link *link,
			struct vcs_error *err)
{
	const struct renaming *renaming = context;

	for (size_t i = 0; i < renaming->new_ids.count; i++)
		if (oid_equal(&renaming->new_ids.ids[i], &link->id)) {
			*out = renaming->old_ids.ids[i];
			return 0;
		}
	return error_set(err, VCS_ENOTFOUND, "a link that the source lacks");
}

static int count_link(void *count, const struct object_link *link, struct vcs_error *err)
{
	(void)err;
	touch(link->name);
	touch(link->written);
	++*(size_t *)count;
	return 0;
}

/* What git finds sound translates, and is called reversible exactly if it comes back the same. */
static bool check_object(const struct fuzz_input *input, enum vcs_object_type type)
{
	struct renaming renaming = { .to = input->other_hash };
	struct translator there = { input->hash, input->other_hash, rename_link, &renaming, NULL };
	struct translator back = { input->other_hash, input->hash, restore_link, &renaming, NULL };
	struct buffer translated = { 0 }, restored = { 0 };
	struct span body = input->bytes;
	bool reversible, valid;
	uint64_t problems;
	size_t links = 0;

	REQUIRE(!syntax_check(&problems, type, body, input->hash, input->variant, &fuzz_error));
	valid = accepted(
		object_translate(&translated, &reversible, &there, type, body, &fuzz_error));
	REQUIRE(valid || problems);
	REQUIRE(valid == accepted(object_each_link(type, body, input->hash, count_link, &links,
						   &fuzz_error)));
	if (valid) {
		int rc = object_translate(&restored, NULL, &back, type, buffer_span(&translated),
					  &fuzz_error);

		REQUIRE(links == renaming.old_ids.count);
		REQUIRE(reversible == (!rc && span_equal(buffer_span(&restored), body)));
	}
	translator_release(&there);
	translator_release(&back);
	buffer_release(&translated);
	buffer_release(&restored);
	free(renaming.old_ids.ids);
	free(renaming.new_ids.ids);
	return valid;
}

static void check_identity(struct span text)
{
	struct identity identity;

	if (identity_parse(&identity, text)) {
		touch(identity.name);
		touch(identity.email);
		touch(identity.zone);
	}
}

bool fuzz_tree(const struct fuzz_input *input)
{
	return check_object(input, VCS_OBJECT_TREE);
}

bool fuzz_commit(const struct fuzz_input *input)
{
	struct commit_fields commit;
	struct vcs_oid parent;
	size_t parents = 0;

	if (accepted(commit_parse(&commit, input->bytes, input->hash, &fuzz_error))) {
		while (cursor_take_parent(&parent, &commit.parents, input->hash))
			parents++;
		REQUIRE(parents == commit.parent_count);
		check_identity(commit.author);
		check_identity(commit.committer);
		touch(commit.encoding);
		touch(commit.message);
	}
	return check_object(input, VCS_OBJECT_COMMIT);
}

bool fuzz_tag(const struct fuzz_input *input)
{
	struct tag_fields tag;

	if (accepted(tag_parse(&tag, input->bytes, input->hash, &fuzz_error))) {
		check_identity(tag.tagger);
		touch(tag.name);
		touch(tag.message);
	}
	return check_object(input, VCS_OBJECT_TAG);
}
