#ifndef OBJECTS_CONVERT_OPTIONS_H
#define OBJECTS_CONVERT_OPTIONS_H

#include "lib/hash/hash.h"
#include "lib/parallel.h"
#include "lib/text.h"

#define CONVERT_DEFAULT_MEMORY (256 * MIB)

/* Borrowed for the length of a conversion. Zero is the default for all but @hash. */
struct convert_options {
	const struct vcs_hash *hash;
	bool pad_missing;		  /* pad the old ids of absent commits */
	struct string_list map_files;	  /* tables as text that translate absent commits */
	const struct map_text *map_texts; /* those files, if they are read already */
	const struct known_ids *map_ids;  /* their pairs, if they are parsed already */
	struct string_list submodules;	  /* repositories that hold absent commits */
	struct string_list
		left_submodules; /* in place: names or paths of those that keep their hash */
	const char *reference;	 /* a converted repository whose objects and table a copy borrows */
	struct string_list refs; /* globs that choose refs; none chooses all */
	struct string_list excludes;
	bool relative_reference; /* alternates name it so even if the source's are absolute */
	bool all_refs;		 /* an update forgets the filter that it remembers */
	bool skip_detection;	 /* use plain SHA-1, for the source or the result */
	bool preserve; /* a copy gets config, hooks, info/, LFS objects, modes and owners */
	bool two_way;  /* an update carries fast-forwards back to the source too */
	const char
		*migration_dir; /* resolved: all under it is converted too, and needs no warning */
	bool precedes_undo;	/* this dry run may bring the alternates of a backup up to date */
	bool dry_run;
	bool force; /* an update may overwrite refs that moved in the destination */
	unsigned threads;
	size_t memory; /* for caches; what is kept for each object comes on top */
	const struct progress *progress;
};

#endif
