#ifndef OBJECTS_CONVERT_PIPELINE_RECIPE_H
#define OBJECTS_CONVERT_PIPELINE_RECIPE_H

/*
 * A recipe is what is kept of a tree, commit or tag between reading it and writing it.
 *
 * Where everything lies in a translated tree is known before any new id is, so a tree's recipe is
 * its old delta restated for the new layout: pieces copied from the translated base, and pieces of
 * text with a hole for each id. Copied entries, nearly all there are, are never parsed or looked
 * up. The recipe of a commit or tag is its old bytes as text, with links but no pieces.
 */

#include "objects/store/bulk/walk.h"

struct piece {
	uint32_t start;	      /* in the translated tree */
	uint32_t source : 31; /* in the translated base, or in the text */
	uint32_t copied : 1;
};

struct link {
	uint32_t target;
	uint32_t offset : 31; /* of its hole in the translated tree */
	uint32_t weak : 1;    /* not followed, so the target may be absent */
};

/* Followed by the links, the pieces and the text. */
struct recipe {
	uint32_t size; /* of the translated tree, or of a commit's or tag's text */
	uint32_t base; /* the tree that pieces are copied from, or NO_OBJECT */
	uint32_t link_count;
	uint32_t piece_count : 31;
	uint32_t has_unknown_headers : 1;
};

static inline const struct link *recipe_links(const struct recipe *recipe)
{
	return (const struct link *)(recipe + 1);
}

static inline const struct piece *recipe_pieces(const struct recipe *recipe)
{
	return (const struct piece *)(recipe_links(recipe) + recipe->link_count);
}

static inline const uint8_t *recipe_text(const struct recipe *recipe)
{
	return (const uint8_t *)(recipe_pieces(recipe) + recipe->piece_count);
}

static inline uint32_t recipe_piece_end(const struct recipe *recipe, uint32_t piece)
{
	return piece + 1 < recipe->piece_count ? recipe_pieces(recipe)[piece + 1].start :
						 recipe->size;
}

/* A recipe in the making, whose links have no targets yet. One thread reuses it. */
struct recipe_draft {
	struct recipe head;
	struct buffer links;
	struct buffer target_ids; /* a struct vcs_oid for each link */
	struct buffer types;	  /* and a byte: the type that it claims */
	struct buffer pieces;
	struct buffer text;
};

void draft_clear(struct recipe_draft *draft);
void draft_add_link(struct recipe_draft *draft, const struct vcs_oid *id, uint32_t offset,
		    enum vcs_object_type type, bool weak);
MUST_CHECK int draft_check(const struct recipe_draft *draft, struct vcs_error *err);
void draft_release(struct recipe_draft *draft);

/* Takes the arguments of a walk's `rebuilt`, and keeps where entries start in the trees' notes. */
MUST_CHECK int draft_tree(struct recipe_draft *draft, struct walk_object *tree,
			  struct walk_object *base, struct span delta, const struct vcs_hash *from,
			  const struct vcs_hash *to, struct vcs_error *err);

#endif
