// SPDX-License-Identifier: MIT
/* The options that choose a view of a profile. */
#include <limits.h>
#include <string.h>

#include "common/view.h"

static enum hwt_by parse_by(const struct call *call)
{
	for (enum hwt_by by = HWT_BY_FUNCTION; hwt_by_name(by); by++)
		if (strcasecmp(optarg, hwt_by_name(by)) == 0)
			return by;
	usage_error(call, "--by is function, line, file, module or thread, not '%s'", optarg);
}

bool view_option(struct profile_view *view, const struct call *call, int option)
{
	switch (option) {
	case OPTION_BY:
		view->by = parse_by(call);
		view->has_by = true;
		return true;
	case OPTION_SORT:
		view->sort = optarg;
		return true;
	case OPTION_TOP:
		view->top = strcasecmp(optarg, "all") == 0 ?
				    SIZE_MAX :
				    number_argument(call, "--top", 1, INT_MAX);
		return true;
	case OPTION_ANNOTATE:
		if (!*optarg)
			usage_error(call, "--annotate needs a function's name");
		view->annotate = optarg;
		return true;
	default:
		return false;
	}
}

void check_view(const struct profile_view *view, const struct call *call)
{
	if (call->format != FORMAT_TABLE && (view->top || view->annotate))
		usage_error(call, "%s is for tables; the other formats have every row",
			    view->top ? "--top" : "--annotate");
	if (view->annotate && (view->top || view->has_by))
		usage_error(call, "--annotate shows source in place of the rows of --by and --top");
}
