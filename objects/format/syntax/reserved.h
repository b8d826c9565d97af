#ifndef OBJECTS_FORMAT_SYNTAX_RESERVED_H
#define OBJECTS_FORMAT_SYNTAX_RESERVED_H

/* File names that mean something to git, in every spelling that NTFS or HFS+ takes for them. */

#include "lib/cursor.h"

enum reserved_name {
	RESERVED_GIT = 1 << 0,
	RESERVED_GITMODULES = 1 << 1,
	RESERVED_GITATTRIBUTES = 1 << 2,
	RESERVED_GITIGNORE = 1 << 3,
	RESERVED_MAILMAP = 1 << 4,
};

/* Those that a tree entry called @name could turn into when checked out. */
unsigned reserved_names(struct span name);

#endif
