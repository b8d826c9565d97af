#include "objects/worktree/attribute_tree.h"

#include <stdlib.h>

int attribute_tree_find(struct attribute_tree *tree, struct vcs_repo *repo, struct vcs_error *err)
{
	const char *variable = repo_variable(repo, "GIT_ATTR_SOURCE");
	const char *name = variable;
	struct vcs_oid id;
	int rc = name ? 0 : config_get_string(&name, repo->config, "attr.tree", err);

	if (rc || !name)
		return rc;
	tree->parser.repo = repo;
	rc = revision_parse(&id, &tree->parser, name, err);
	if (!rc)
		rc = revision_peel(&id, &tree->parser, VCS_OBJECT_TREE, err);
	if (!rc)
		tree->id = id;
	/* As in git, attr.tree may name a branch that is not born yet. */
	if (!rc || (!variable && rc == VCS_ENOTFOUND))
		return 0;
	return error_wrap(err, rc == VCS_ENOTFOUND ? VCS_EINVALID : rc, "%s",
			  variable ? "GIT_ATTR_SOURCE" : "attr.tree");
}

int attribute_tree_read(struct buffer *out, void *context, const char *path, struct vcs_error *err)
{
	struct attribute_tree *tree = context;
	struct revision_parser *parser = &tree->parser;
	char *name = string_format("%s:%s", oid_hex(&tree->id, parser->repo->hash).text, path);
	enum vcs_object_type type = VCS_OBJECT_NONE;
	struct vcs_oid id;
	int rc = name ? revision_parse(&id, parser, name, err) : error_no_memory(err);

	if (rc == VCS_ENOTFOUND)
		rc = 0;
	else if (!rc)
		rc = odb_read(out, &type, &parser->reader, &id, err);
	if (type != VCS_OBJECT_BLOB)
		buffer_clear(out);
	free(name);
	return rc;
}
