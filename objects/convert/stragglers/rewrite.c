#include "objects/convert/stragglers/rewrite.h"

#include "objects/repo/refs/reftable/merge.h"
#include "objects/repo/refs/reftable/writer.h"
#include "objects/repo/work_trees.h"

static const struct span no_ref = { (const uint8_t *)"", 0 };

/* Takes an id only if it is a whole word. */
static bool take_id(struct vcs_oid *out, struct span *in, const struct vcs_hash *hash)
{
	struct span rest = *in;

	if (!cursor_take_oid(out, &rest, hash) || (rest.size && rest.data[0] > ' '))
		return false;
	*in = rest;
	return true;
}

bool text_has_ids(struct span text, const struct vcs_hash *hash)
{
	struct vcs_oid id;
	struct span line;

	while (cursor_take_line(&line, &text))
		if (take_id(&id, &line, hash))
			return true;
	return false;
}

static int translate_id(struct vcs_oid *id, const struct id_rewriter *rewriter, struct span ref,
			struct vcs_error *err)
{
	return oid_is_zero(id) ? 0 : rewriter->translate(id, rewriter->context, ref, err);
}

/* The ref that an id in the file @name is the value of; @rest follows the id on its line. */
static struct span holder(const char *name, struct span rest)
{
	if (!strcmp(name, "packed-refs"))
		return cursor_skip_prefix(&rest, " ") ? rest : no_ref;
	return !strcmp(name, "HEAD") || string_starts_with(name, "refs/") ? span_of_string(name) :
									    no_ref;
}

static int rewrite_line(struct buffer *out, struct span line, const char *name,
			const struct id_rewriter *rewriter, struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = 0;

	if (cursor_skip_prefix(&line, "^"))
		buffer_append_byte(out, '^');
	while (!rc && take_id(&id, &line, rewriter->from)) {
		rc = translate_id(&id, rewriter, holder(name, line), err);
		buffer_append_string(out, oid_hex(&id, rewriter->to).text);
		if (cursor_skip_prefix(&line, " "))
			buffer_append_byte(out, ' ');
	}
	buffer_append_span(out, line);
	buffer_append_byte(out, '\n');
	return rc;
}

int rewrite_text(struct buffer *out, struct span in, const char *path,
		 const struct id_rewriter *rewriter, struct vcs_error *err)
{
	struct span line;
	int rc = 0;

	buffer_clear(out);
	while (!rc && cursor_take_line(&line, &in))
		rc = rewrite_line(out, line, path_in_work_tree(path), rewriter, err);
	return rc ? rc : buffer_check(out, err);
}

struct table_copy {
	const struct id_rewriter *rewriter;
	struct reftable_merge merge;
	struct buffer value;
};

/* How many ids its value starts with. */
static unsigned id_count(const struct reftable_record *record, enum reftable_section section)
{
	if (section == REFTABLE_LOGS)
		return record->type == REFTABLE_LOG_ENTRY ? 2 : 0;
	return record->type == REFTABLE_SYMBOLIC ? 0 : record->type;
}

static int copy_record(struct reftable_writer *writer, struct table_copy *copy,
		       enum reftable_section section, struct vcs_error *err)
{
	const struct id_rewriter *rewriter = copy->rewriter;
	struct reftable_record record = *copy->merge.record;
	bool is_ref = section == REFTABLE_REFS &&
		      (span_is(record.key, "HEAD") || span_starts_with(record.key, "refs/"));
	int rc = 0;

	buffer_clear(&copy->value);
	for (unsigned i = 0; !rc && i < id_count(&record, section); i++) {
		struct vcs_oid id = oid_from_raw(record.value.data, rewriter->from);

		cursor_skip(&record.value, rewriter->from->digest_size);
		rc = translate_id(&id, rewriter, is_ref && !i ? record.key : no_ref, err);
		buffer_append(&copy->value, id.bytes, rewriter->to->digest_size);
	}
	buffer_append_span(&copy->value, record.value);
	record.value = buffer_span(&copy->value);
	if (!rc)
		rc = buffer_check(&copy->value, err);
	return rc ? rc : reftable_add(writer, section, &record, err);
}

static int copy_records(void *context, struct reftable_writer *writer, struct vcs_error *err)
{
	static const enum reftable_section sections[] = { REFTABLE_REFS, REFTABLE_LOGS };
	struct table_copy *copy = context;
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(sections); i++) {
		rc = reftable_merge_seek(&copy->merge, sections[i], span_of_string(""), err);
		while (!rc && copy->merge.record) {
			rc = copy_record(writer, copy, sections[i], err);
			if (!rc)
				rc = reftable_merge_next(&copy->merge, err);
		}
	}
	return rc;
}

/* It keeps its update indexes and deletions, and so its place in the stack. */
int rewrite_reftable(struct buffer *out, struct span in, const char *path,
		     const struct id_rewriter *rewriter, struct vcs_error *err)
{
	struct reftable table;
	struct table_copy copy = {
		.rewriter = rewriter,
		.merge = { .tables = &table, .count = 1, .keep_deletions = true },
	};
	int rc = reftable_parse(&table, in, path, rewriter->from, err);

	if (!rc)
		rc = reftable_build(out,
				    &(struct reftable_source){ rewriter->to, table.min_update_index,
							       table.max_update_index, copy_records,
							       &copy },
				    err);
	reftable_merge_release(&copy.merge);
	buffer_release(&copy.value);
	return rc;
}
