#include "objects/fsck/special_blobs.h"

#include <stdlib.h>

#include "objects/format/syntax/submodule_rules.h"
#include "objects/fsck/checker.h"
#include "objects/repo/config/parse.h"

/* git ignores attributes in a longer line. */
#define MAX_ATTRIBUTES_LINE 2047

struct special_kind {
	uint64_t max_size; /* git's */
	enum syntax_problem missing;
	enum syntax_problem not_blob;
	enum syntax_problem large;
	int (*check)(const struct special_check *check, const struct fsck_object *blob,
		     struct span text, struct vcs_error *err);
};

static int check_setting(const struct special_check *check, const struct fsck_object *blob,
			 const struct config_item *item, struct vcs_error *err)
{
	const char *key = strrchr(item->key, '.'), *value = item->value ? item->value : "";
	struct span name = span_of(item->key, key ? (size_t)(key - item->key) : 0);
	int rc = 0;

	if (!key || !cursor_skip_prefix(&name, "submodule."))
		return 0;
	if (!submodule_name_is_safe(name)) {
		char *text = string_from_span(name);

		rc = text ? check->report(check->context, blob, SYNTAX_GITMODULES_NAME, text, err) :
			    error_no_memory(err);
		free(text);
	}
	if (!rc && !strcmp(key, ".url") && !submodule_url_is_safe(value))
		rc = check->report(check->context, blob, SYNTAX_GITMODULES_URL, value, err);
	/* It would pass for an option. */
	if (!rc && !strcmp(key, ".path") && value[0] == '-')
		rc = check->report(check->context, blob, SYNTAX_GITMODULES_PATH, value, err);
	/* It would be run. */
	if (!rc && !strcmp(key, ".update") && value[0] == '!')
		rc = check->report(check->context, blob, SYNTAX_GITMODULES_UPDATE, value, err);
	return rc;
}

static int check_gitmodules(const struct special_check *check, const struct fsck_object *blob,
			    struct span text, struct vcs_error *err)
{
	struct config_parser parser = { .text = text, .origin = ".gitmodules" };
	struct config_item item;
	int rc;

	do {
		rc = config_parser_next(&item, &parser, err);
		if (!rc && item.kind == CONFIG_ITEM_ENTRY)
			rc = check_setting(check, blob, &item, err);
	} while (!rc && item.kind != CONFIG_ITEM_END);
	config_parser_release(&parser);
	if (rc == VCS_EINVALID)
		rc = check->report(check->context, blob, SYNTAX_GITMODULES_PARSE, NULL, err);
	return rc;
}

static int check_gitattributes(const struct special_check *check, const struct fsck_object *blob,
			       struct span text, struct vcs_error *err)
{
	struct span in = text, line;

	/* git reads no further than a NUL. */
	cursor_take_until(&in, &text, '\0');
	while (cursor_take_line(&line, &in))
		if (line.size > MAX_ATTRIBUTES_LINE)
			return check->report(check->context, blob, SYNTAX_GITATTRIBUTES_LINE_LENGTH,
					     NULL, err);
	return 0;
}

static const struct special_kind gitmodules = {
	.max_size = 512 * MIB,
	.missing = SYNTAX_GITMODULES_MISSING,
	.not_blob = SYNTAX_GITMODULES_NOT_BLOB,
	.large = SYNTAX_GITMODULES_LARGE,
	.check = check_gitmodules,
};

static const struct special_kind gitattributes = {
	.max_size = 100 * MIB,
	.missing = SYNTAX_GITATTRIBUTES_MISSING,
	.not_blob = SYNTAX_GITATTRIBUTES_NOT_BLOB,
	.large = SYNTAX_GITATTRIBUTES_LARGE,
	.check = check_gitattributes,
};

int special_blob_check(const struct special_check *check, enum reserved_name name,
		       const struct vcs_oid *id, struct vcs_error *err)
{
	const struct special_kind *kind =
		name == RESERVED_GITMODULES ? &gitmodules : &gitattributes;
	struct odb_reader *reader = check->reader;
	struct fsck_object blob = { *id, VCS_OBJECT_BLOB };
	struct buffer text = { 0 };
	struct object_info info;
	int rc = odb_read_info(&info, reader, id, err);

	if (!rc && info.type != VCS_OBJECT_BLOB)
		return check->report(check->context, &(struct fsck_object){ *id, info.type },
				     kind->not_blob, NULL, err);
	if (!rc && info.size > kind->max_size)
		return check->report(check->context, &blob, kind->large, NULL, err);
	if (!rc)
		rc = odb_read(&text, &info.type, reader, id, err);
	if (!rc)
		rc = kind->check(check, &blob, buffer_span(&text), err);
	else if (rc != VCS_ENOMEM)
		rc = check->report(check->context, &blob, kind->missing, NULL, err);
	buffer_release(&text);
	return rc;
}

static bool is_promised(const struct checker *checker, const struct vcs_oid *id)
{
	uint32_t number = target_find(checker, id);

	return number != NO_OBJECT && target_at(checker, number)->flags & TARGET_PROMISED;
}

static int add_problem(void *checker, const struct fsck_object *object, enum syntax_problem problem,
		       const char *detail, struct vcs_error *err)
{
	if ((problem == gitmodules.missing || problem == gitattributes.missing) &&
	    is_promised(checker, &object->id))
		return 0;
	return fsck_add_problem(checker, object, problem, detail, err);
}

int fsck_check_special_blobs(struct checker *checker, struct vcs_error *err)
{
	const struct oid_list *modules = &checker->gitmodules.list;
	const struct oid_list *attributes = &checker->gitattributes.list;
	struct odb_reader reader = { .odb = checker->repo->odb };
	const struct special_check check = { &reader, add_problem, checker };
	int rc = 0;

	for (size_t i = 0; !rc && i < modules->count; i++)
		rc = special_blob_check(&check, RESERVED_GITMODULES, &modules->ids[i], err);
	for (size_t i = 0; !rc && i < attributes->count; i++)
		rc = special_blob_check(&check, RESERVED_GITATTRIBUTES, &attributes->ids[i], err);
	odb_reader_release(&reader);
	return rc;
}
