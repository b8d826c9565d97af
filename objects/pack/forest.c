#include "objects/pack/forest.h"

#include <stdlib.h>

#include "objects/pack/delta.h"

struct branch {
	uint32_t size;	    /* of the subtree, this object included */
	uint32_t heaviest;  /* the delta with the largest subtree */
	uint32_t uncounted; /* deltas that @size does not include yet */
	uint32_t next;	    /* the first free position in the subtree's run */
	uint32_t end;	    /* of that run */
	uint32_t depth;
};

/* Lists all objects in @upward, deltas before their base, and sizes their subtrees. */
static void measure(uint32_t *upward, struct branch *branches, struct stored_object *objects,
		    uint32_t count)
{
	uint32_t listed = 0;

	for (uint32_t n = 0; n < count; n++) {
		branches[n].size = 1;
		branches[n].heaviest = NO_OBJECT;
		if (objects[n].base != NO_OBJECT)
			branches[objects[n].base].uncounted++;
	}
	for (uint32_t start = count; start--;) {
		/* Climbs as far as subtrees are complete; the loop will come to lower numbers. */
		for (uint32_t n = start; n >= start && !branches[n].uncounted;
		     n = objects[n].base) {
			struct branch *base;

			upward[listed++] = n;
			if (objects[n].base == NO_OBJECT)
				break;
			base = &branches[objects[n].base];
			base->size += branches[n].size;
			base->uncounted--;
			if (base->heaviest == NO_OBJECT ||
			    branches[n].size > branches[base->heaviest].size)
				base->heaviest = n;
		}
	}
	for (uint32_t n = 0; listed < count; n++) {
		if (!branches[n].uncounted)
			continue;
		/* Only members of a cycle are left; each becomes a root that cannot be read. */
		objects[n].base = NO_OBJECT;
		upward[listed++] = n;
	}
}

static void place(uint32_t *forest, struct branch *branch, uint32_t n, uint32_t position)
{
	forest[position] = n;
	branch->next = position + 1;
	branch->end = position + branch->size;
}

/*
 * The heaviest delta goes last, where its base is no longer needed. A walk then holds at most
 * log2(n) bases at a time, whatever the shape of the tree.
 */
static void place_delta(uint32_t *forest, struct stored_object *objects, struct branch *branches,
			uint32_t n)
{
	struct stored_object *object = &objects[n];
	const struct stored_object *base_object = &objects[object->base];
	struct branch *branch = &branches[n], *base = &branches[object->base];

	if (base->heaviest == n) {
		place(forest, branch, n, base->end - branch->size);
	} else {
		place(forest, branch, n, base->next);
		base->next += branch->size;
	}
	branch->depth = base->depth + 1;
	object->type = branch->depth > DELTA_MAX_DEPTH ? VCS_OBJECT_NONE : base_object->type;
	object->weight = MAX_OF(object->weight, base_object->weight);
}

int forest_build(uint32_t **out, struct stored_object *objects, uint32_t count,
		 struct vcs_error *err)
{
	struct branch *branches = array_new(count, sizeof(*branches));
	uint32_t *upward = array_new(count, sizeof(*upward));
	uint32_t *forest = array_new(count, sizeof(*forest));
	uint32_t position = 0;
	int rc = 0;

	*out = forest;
	if (branches && upward && forest) {
		measure(upward, branches, objects, count);
		for (uint32_t n = 0; n < count; n++) {
			if (objects[n].base != NO_OBJECT)
				continue;
			place(forest, &branches[n], n, position);
			position += branches[n].size;
		}
		for (uint32_t i = count; i--;)
			if (objects[upward[i]].base != NO_OBJECT)
				place_delta(forest, objects, branches, upward[i]);
	} else {
		rc = error_no_memory(err);
	}
	free(branches);
	free(upward);
	return rc;
}
