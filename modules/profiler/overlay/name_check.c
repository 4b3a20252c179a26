// Finds the zones and plots in the settings that are a slip away from one that has appeared.
#include "overlay/name_check.h"

enum { DRAWS_BEFORE_NAME_CHECK = 60, SITES_COMPARED_A_DRAW = 64 };

void weft_name_check_start(weft_name_check *check) {
    *check = (weft_name_check){.running = true, .draws_to_wait = DRAWS_BEFORE_NAME_CHECK};
}

// NULL past the setting's last. A pattern, or a row of bars that is no zone, reads as "".
static const char *name_in_setting(const weft_options *options, int option, size_t item) {
    const weft_setting *setting = weft_setting_at((size_t)option);
    const weft_setting_value *value = weft_value(options, (weft_option)option);
    const bool is_list = setting->type == WEFT_SETTING_LIST;
    if ((setting->names != WEFT_NAMES_ZONES && setting->names != WEFT_NAMES_PLOTS) ||
        setting->transient || item >= (is_list ? value->count : 1)) {
        return NULL;
    }
    const char *name = is_list ? value->items[item] : value->text;
    return strpbrk(name, "*>") ? "" : name;
}

// Returns whether it has been through all the sites.
static bool compare_more_sites(weft_name_check *check, const weft_catalog *catalog, bool plots) {
    const uint32_t count = weft_catalog_count(catalog);
    const uint32_t end = WEFT_MIN(count, check->next_site + SITES_COMPARED_A_DRAW);
    for (; check->next_site < end; check->next_site++) {
        const weft_site *site = weft_catalog_site(catalog, check->next_site);
        if (plots && site->kind == WEFT_SITE_PLOT) {
            weft_spelling_consider(&check->closest, site->source.name);
        } else if (!plots && (site->kind == WEFT_SITE_ZONE || site->kind == WEFT_SITE_GPU_ZONE)) {
            weft_spelling_consider(&check->closest,
                                   weft_zone_shown(catalog, check->next_site).text);
        }
    }
    return end == count;
}

// Returns whether it has finished with the name.
static bool check_one_name(weft_name_check *check, weft_view *view, const char *name) {
    const weft_catalog *catalog = view->feed->snapshot.catalog;
    const weft_setting *setting = weft_setting_at((size_t)check->option);
    const bool plots = setting->names == WEFT_NAMES_PLOTS;
    if (!*name || (plots ? weft_catalog_find(catalog, WEFT_SITE_PLOT, "", name)
                         : weft_catalog_find_zone(catalog, name))) {
        return true;
    }
    check->closest.wrong = name;
    if (!compare_more_sites(check, catalog, plots)) {
        return false;
    }
    if (*check->closest.best) {
        const weft_line_text hint = weft_show(
            "The preset has \"%.80s\" in %s, which has not appeared; did you mean \"%s\"?", name,
            setting->name, check->closest.best);
        weft_notify(view->ui, WEFT_INK_WARNING, hint.text);
    }
    return true;
}

void weft_name_check_advance(weft_name_check *check, weft_view *view) {
    if (!check->running || check->draws_to_wait-- > 0) {
        return;
    }
    const char *name = NULL;
    while (check->option < WEFT_OPTION_COUNT &&
           !(name = name_in_setting(view->options, check->option, check->item))) {
        check->option++;
        check->item = 0;
    }
    check->running = name != NULL;
    if (name && check_one_name(check, view, name)) {
        *check =
            (weft_name_check){.running = true, .option = check->option, .item = check->item + 1};
    }
}
