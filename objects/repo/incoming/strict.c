#include "objects/repo/incoming/strict.h"

#include "objects/format/links.h"
#include "objects/format/syntax/reserved.h"
#include "objects/format/syntax/submodule_rules.h"
#include "objects/format/syntax/syntax.h"
#include "objects/repo/config/parse.h"

struct linker {
	struct expectations *expected;
	bool is_shallow;
};

static int refuse(enum syntax_problem problem, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "%s: %s", syntax_problem_name(problem),
			 syntax_problem_text(problem));
}

static int expect_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	const struct linker *linker = context;
	int rc = 0;

	if (!link_is_followed(link->kind) || (link->kind == LINK_PARENT && linker->is_shallow))
		return 0;
	if (link->kind == LINK_ENTRY && reserved_names(link->name) & RESERVED_GITMODULES)
		rc = oid_set_add(NULL, NULL, &linker->expected->gitmodules, &link->id, err);
	return rc ? rc :
		    oid_set_add(NULL, NULL, &linker->expected->of_type[link->type], &link->id, err);
}

int strict_check_object(struct expectations *expected, const struct incoming_pack *in,
			const struct walk_object *object, const struct oid_set *shallow,
			struct vcs_error *err)
{
	const struct vcs_hash *hash = in->indexer.pack.hash;
	const struct vcs_oid *id = &in->indexer.ids[object->number];
	struct linker linker = { expected, oid_set_contains(shallow, id) };
	enum syntax_problem problem;
	uint64_t problems = 0;
	int rc;

	if (object->type == VCS_OBJECT_BLOB)
		return 0;
	rc = syntax_check(&problems, object->type, object->body, hash, true, err);
	while (!rc && syntax_take_problem(&problem, &problems))
		if (syntax_problem_severity(problem, true) == SEVERITY_ERROR)
			rc = refuse(problem, err);
	if (!rc)
		rc = object_each_link(object->type, object->body, hash, expect_link, &linker, err);
	return rc ? error_wrap(err, rc, "%s %s", object_type_name(object->type),
			       oid_hex(id, hash).text) :
		    0;
}

static uint32_t find_entry(const struct incoming_pack *in, const struct vcs_oid *id)
{
	uint32_t number = oid_set_find(&in->distinct, id);

	return number == OID_SET_ABSENT ? NO_OBJECT : in->first_entries[number];
}

static int check_target(const struct incoming_pack *in, const struct vcs_oid *id,
			enum vcs_object_type type, struct vcs_error *err)
{
	uint32_t number = find_entry(in, id);
	struct object_info info = { 0 };
	int rc = 0;

	if (number != NO_OBJECT)
		info.type = in->indexer.objects[number].type;
	else
		rc = in->readers->odb ? odb_read_info(&info, in->readers, id, err) : VCS_ENOTFOUND;
	if (rc == VCS_ENOTFOUND)
		return error_set(err, VCS_ECORRUPT,
				 "%s links to %s, which is neither in it nor in the repository",
				 in->indexer.pack.path, oid_hex(id, in->indexer.pack.hash).text);
	if (rc || !type || info.type == type)
		return rc;
	return error_set(err, VCS_ECORRUPT, "%s links to %s as a %s, but it is a %s",
			 in->indexer.pack.path, oid_hex(id, in->indexer.pack.hash).text,
			 object_type_name(type), object_type_name(info.type));
}

static int check_submodule_setting(const struct config_item *item, struct vcs_error *err)
{
	const char *key = strrchr(item->key, '.'), *value = item->value ? item->value : "";
	struct span name = span_of(item->key, key ? (size_t)(key - item->key) : 0);

	if (!key || !cursor_skip_prefix(&name, "submodule."))
		return 0;
	if (!submodule_name_is_safe(name))
		return refuse(SYNTAX_GITMODULES_NAME, err);
	if (!strcmp(key, ".url") && !submodule_url_is_safe(value))
		return refuse(SYNTAX_GITMODULES_URL, err);
	if (!strcmp(key, ".path") && value[0] == '-')
		return refuse(SYNTAX_GITMODULES_PATH, err);
	return !strcmp(key, ".update") && value[0] == '!' ? refuse(SYNTAX_GITMODULES_UPDATE, err) :
							    0;
}

static int check_gitmodules(const struct incoming_pack *in, const struct vcs_oid *id,
			    struct vcs_error *err)
{
	struct config_parser parser = { .origin = ".gitmodules" };
	uint32_t number = find_entry(in, id);
	struct buffer text = { 0 };
	enum vcs_object_type type;
	struct config_item item;
	int rc = check_target(in, id, VCS_OBJECT_BLOB, err);

	if (!rc)
		rc = number != NO_OBJECT ? indexer_read(&text, &in->indexer, 0, number, err) :
					   odb_read(&text, &type, in->readers, id, err);
	parser.text = buffer_span(&text);
	while (!rc) {
		rc = config_parser_next(&item, &parser, err);
		if (rc || item.kind == CONFIG_ITEM_END)
			break;
		if (item.kind == CONFIG_ITEM_ENTRY)
			rc = check_submodule_setting(&item, err);
	}
	config_parser_release(&parser);
	buffer_release(&text);
	/* git lets one pass that it cannot parse. */
	if (!rc || rc == VCS_EINVALID)
		return 0;
	return error_wrap(err, rc, ".gitmodules %s", oid_hex(id, in->indexer.pack.hash).text);
}

int strict_check_expectations(const struct expectations *expected, const struct incoming_pack *in,
			      struct vcs_error *err)
{
	int rc = 0;

	for (enum vcs_object_type type = 0; type <= VCS_OBJECT_TAG; type++) {
		const struct oid_list *targets = &expected->of_type[type].list;

		for (size_t i = 0; !rc && i < targets->count; i++)
			rc = check_target(in, &targets->ids[i], type, err);
	}
	for (size_t i = 0; !rc && i < expected->gitmodules.list.count; i++)
		rc = check_gitmodules(in, &expected->gitmodules.list.ids[i], err);
	return rc;
}

void expectations_release(struct expectations *expected)
{
	for (size_t i = 0; i < ARRAY_SIZE(expected->of_type); i++)
		oid_set_release(&expected->of_type[i]);
	oid_set_release(&expected->gitmodules);
}
