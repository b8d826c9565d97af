#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_ANCESTRY_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_ANCESTRY_H

/* The commits that one fetch has met, numbered, and each read at most once. */

#include "objects/repo/repo.h"

#define NO_COMMIT OID_SET_ABSENT

struct ancestor {
	uint64_t time;
	size_t first_parent; /* in @parents */
	uint32_t parent_count;
	uint32_t visit; /* the last walk that came by; see ancestry_begin_walk() */
	bool is_read;
	bool is_cut;	     /* the repository is shallow here, so it counts as having no parents */
	bool reaches_common; /* it is, or descends from, a commit that the client has */
};

/* Zero-initialise. Reading a commit moves @commits and @parents. */
struct ancestry {
	const struct vcs_hash *hash;
	struct odb_reader reader;
	struct buffer body;
	struct oid_set cut;
	struct oid_set ids;
	struct ancestor *commits;
	size_t capacity;
	struct numbers parents;
	uint32_t walk;
};

MUST_CHECK int ancestry_open(struct ancestry *self, const struct vcs_repo *repo,
			     struct vcs_error *err);
void ancestry_release(struct ancestry *self);

/* Reads the commit that @id is or that it tags; NO_COMMIT if it leads to a tree or blob. */
MUST_CHECK int ancestry_find(uint32_t *out, struct ancestry *self, const struct vcs_oid *id,
			     struct vcs_error *err);
MUST_CHECK int ancestry_read(struct ancestry *self, uint32_t commit, struct vcs_error *err);

static inline const struct vcs_oid *ancestry_id(const struct ancestry *self, uint32_t commit)
{
	return &self->ids.list.ids[commit];
}

static inline uint32_t ancestry_parent(const struct ancestry *self, uint32_t commit, size_t which)
{
	return self->parents.items[self->commits[commit].first_parent + which];
}

static inline void ancestry_begin_walk(struct ancestry *self)
{
	self->walk++;
}

/* True only the first time in a walk. */
static inline bool ancestry_visit(struct ancestry *self, uint32_t commit)
{
	bool is_new = self->commits[commit].visit != self->walk;

	self->commits[commit].visit = self->walk;
	return is_new;
}

/* Whether each of @tips leads to a commit with @reaches_common, by way of none before @oldest. */
MUST_CHECK int ancestry_all_reach_common(bool *out, struct ancestry *self,
					 const struct numbers *tips, uint64_t oldest,
					 struct vcs_error *err);

#endif
