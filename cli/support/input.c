#include "cli/support/input.h"

#include <stdio.h>
#include <stdlib.h>

int input_each_line(line_visitor *visit, void *context, struct vcs_error *err)
{
	char *line = NULL;
	size_t capacity = 0;
	ssize_t size;
	int rc = 0;

	while (!rc && (size = getline(&line, &capacity, stdin)) > 0) {
		if (line[size - 1] == '\n')
			line[size - (size > 1 && line[size - 2] == '\r' ? 2 : 1)] = '\0';
		rc = visit(context, line, err);
	}
	if (!rc && !feof(stdin))
		rc = error_from_errno(err, "cannot read standard input");
	free(line);
	return rc;
}
