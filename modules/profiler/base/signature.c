// A signature is words of a return type, then parts joined by "::", then qualifiers. People write
// names with brackets too, so whatever does not quite fit that is taken for one of theirs.
#include "base/signature.h"

#include "base/compiler.h"
#include "base/text.h"

#include <string.h>

// A name of LONG_SIGNATURE bytes may have been cut off, inside brackets.
enum { MOST_SIGNATURE_PARTS = 24, LONG_SIGNATURE = 1000 };

typedef enum part_kind { PART_NAME, PART_OPERATOR, PART_LAMBDA, PART_UNNAMED } part_kind;

typedef struct signature_part {
    part_kind kind;
    const char *begin, *name_end, *arguments_end; // template arguments follow the name
    bool has_parameters;
} signature_part;

typedef struct signature {
    const char *at;
    bool may_be_cut, failed;
    bool is_plainly_code; // it has something that prose does not
    bool is_wrapped;      // in the type of a function pointer that it returns
    int type_names;       // words of its return type that are not keywords
    signature_part parts[MOST_SIGNATURE_PARTS];
    size_t count;
    const char *bindings; // "[with T = int]", or ""
} signature;

static bool is_word_byte(char byte) {
    const int lower = byte | 0x20;
    return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' ||
           byte == '$' || byte & 0x80;
}

static const char *end_of_word(const char *at) {
    while (is_word_byte(*at)) {
        at++;
    }
    return at;
}

static bool begins_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Each word of `list` ends with a space.
static bool is_word_among(const char *word, const char *list) {
    const size_t length = (size_t)(end_of_word(word) - word);
    for (; length && *list; list = strchr(list, ' ') + 1) {
        if (strncmp(list, word, length) == 0 && list[length] == ' ') {
            return true;
        }
    }
    return false;
}

// Calling conventions start with two underscores.
static bool is_type_keyword(const char *word) {
    return begins_with(word, "__") ||
           is_word_among(word, "void bool char wchar_t short int long float double signed unsigned "
                               "auto const volatile static virtual inline constexpr consteval "
                               "explicit friend class struct union enum typename decltype public "
                               "protected private ");
}

// Angle brackets inside other brackets may be comparisons, so they are not counted there.
static void skip_brackets(signature *in) {
    int others = 0, angles = 0;
    do {
        const char byte = *in->at;
        if (!byte) {
            in->failed |= !in->may_be_cut;
            return;
        }
        others += (strchr("([{`", byte) != NULL) - (strchr(")]}", byte) != NULL);
        others -= byte == '\'' && others == 1 && *in->parts[in->count].begin == '`';
        angles += others ? 0 : (byte == '<') - (byte == '>');
        in->at++;
    } while (others > 0 || angles > 0);
}

static void skip_qualifiers(signature *in) {
    for (const char *next = in->at;;) {
        next += strspn(next, " ");
        if (is_word_among(next,
                          "const volatile mutable static noexcept throw __ptr64 __restrict ")) {
            in->at = end_of_word(next);
        } else if (*next == '&') {
            in->at = next + 1;
        } else {
            return;
        }
        if (*in->at == '(') {
            skip_brackets(in);
        }
        next = in->at;
    }
}

// A call's arguments, such as "(3)" or "('a')", are not parameters.
static void read_parameters(signature *in) {
    const char *begin = in->at + 1;
    in->failed |= *begin && strchr("0123456789-\"'", *begin);
    skip_brackets(in);
    for (const char *at = begin; at < in->at; at = WEFT_MAX(end_of_word(at), at + 1)) {
        in->is_plainly_code |= *at == '*' || *at == '&' || is_type_keyword(at);
    }
    skip_qualifiers(in);
}

static part_kind kind_of_part(const char *at) {
    if (!*at || !strchr("(<{`", *at)) {
        return is_word_among(at, "operator ") ? PART_OPERATOR : PART_NAME;
    }
    if (begins_with(at + 1, "lambda") || begins_with(at, "(anonymous class)")) {
        return PART_LAMBDA;
    }
    const bool unnamed = *at == '`' || is_word_among(at + 1, "anonymous unnamed ");
    return unnamed ? PART_UNNAMED : PART_NAME;
}

static signature_part read_part(signature *in) {
    signature_part *part = &in->parts[in->count];
    *part = (signature_part){.kind = kind_of_part(in->at), .begin = in->at};
    if (part->kind == PART_OPERATOR) {
        in->at = end_of_word(in->at);
        in->at += strspn(in->at, " ");
        in->at += begins_with(in->at, "()") ? 2 : 0;
        in->at += strcspn(in->at, "(");
    } else if (part->kind == PART_NAME) {
        in->at = end_of_word(in->at + (*in->at == '~'));
        in->failed |= in->at == part->begin || (*part->begin >= '0' && *part->begin <= '9');
    } else {
        skip_brackets(in);
    }
    part->name_end = in->at;
    while (*in->at == '<' || begins_with(in->at, "[abi:")) {
        skip_brackets(in);
    }
    part->arguments_end = in->at;
    part->has_parameters = *in->at == '(';
    if (part->has_parameters) {
        read_parameters(in);
    } else if (part->kind == PART_LAMBDA) {
        skip_qualifiers(in);
    }
    return *part;
}

// Steps over what lies between a word of the return type and the next word.
static void end_type_word(signature *in, const char *word) {
    const bool keyword = is_type_keyword(word);
    in->type_names += !keyword;
    in->at += keyword && *in->at == ':';
    const size_t gap = strspn(in->at, " *&");
    in->is_plainly_code |= keyword || strspn(in->at, " ") < gap;
    in->failed |= !gap || in->type_names > 1;
    in->at += gap;
    if (begins_with(in->at, "(*") || begins_with(in->at, "(&") || begins_with(in->at, "(__")) {
        in->is_wrapped = true;
        in->at += 1 + strspn(in->at + 1, " *&");
    }
    in->count = 0;
}

static void read_qualified_name(signature *in) {
    while (!in->failed && in->count < MOST_SIGNATURE_PARTS) {
        if (is_word_among(in->at, "decltype ")) {
            const char *word = in->at;
            in->parts[in->count].begin = word;
            in->at += strcspn(in->at, "(");
            skip_brackets(in);
            end_type_word(in, word);
            continue;
        }
        const signature_part part = read_part(in);
        in->count++;
        if (begins_with(in->at, "::")) {
            in->is_plainly_code = true;
            in->at += 2;
        } else if (part.has_parameters || (part.kind == PART_LAMBDA && in->count > 1)) {
            in->count--;
            return;
        } else {
            end_type_word(in, part.begin);
        }
    }
    in->failed = true;
}

static bool read_signature(signature *in) {
    read_qualified_name(in);
    in->count++;
    in->bindings = in->at + strspn(in->at, " ");
    if (in->is_wrapped || begins_with(in->bindings, "->") ||
        begins_with(in->bindings, "requires")) {
        const char *found = strstr(in->bindings, " [");
        in->bindings = found ? found + 1 : "";
    }
    const bool binds = *in->bindings == '[' && strstr(in->bindings, " = ");
    const bool ends_well = binds || !*in->bindings || begins_with(in->bindings, "[clone ");
    return !in->failed && ends_well && (in->is_plainly_code || binds);
}

// A lambda stands for its call operator too.
static bool is_part_shown(const signature *in, size_t index) {
    const part_kind kind = in->parts[index].kind;
    const bool follows_lambda = index && in->parts[index - 1].kind == PART_LAMBDA;
    return kind != PART_UNNAMED && !(kind == PART_OPERATOR && follows_lambda);
}

// The function's class or namespace. A lambda is named after the function that it is in.
static size_t first_part_shown(const signature *in) {
    size_t first = in->count - 1;
    for (size_t i = in->count, names = 0; i-- > 0 && names < 2;) {
        if (is_part_shown(in, i)) {
            first = i;
            names += in->parts[i].kind != PART_LAMBDA;
        }
    }
    return first;
}

typedef struct spelling {
    char *text;
    size_t length, size;
} spelling;

static void spell(spelling *out, const char *text, size_t length) {
    const size_t room = WEFT_MIN(out->size - out->length, length + 1);
    out->length += weft_text_copy(out->text + out->length, room, text);
}

// Compilers differ in the spaces of "operator ()" and "operator new []".
static void spell_name(spelling *out, const signature_part *part) {
    if (part->kind == PART_LAMBDA) {
        spell(out, "lambda", strlen("lambda"));
        return;
    }
    for (const char *at = part->begin; at < part->name_end;) {
        const size_t length = WEFT_MIN(strcspn(at, " "), (size_t)(part->name_end - at));
        const bool spaced = at > part->begin && is_word_byte(at[-2]) && is_word_byte(*at);
        spell(out, " ", spaced);
        spell(out, at, length);
        at += length + (at + length < part->name_end);
    }
}

bool weft_signature_shorten(const char *name, weft_signature_form form, char *out, size_t size) {
    if (!strchr(name, '(')) {
        return false;
    }
    signature in = {.at = name, .may_be_cut = strlen(name) >= LONG_SIGNATURE};
    if (!read_signature(&in)) {
        return false;
    }
    const size_t first = form == WEFT_SIGNATURE_NAMESPACES ? 0 : first_part_shown(&in);
    if (form >= WEFT_SIGNATURE_PARAMETERS) {
        weft_text_copy(out, size, in.parts[first].begin);
        return true;
    }
    spelling spelt = {out, 0, size};
    for (size_t i = first; i < in.count; i++) {
        const signature_part *part = &in.parts[i];
        if (i > first && !is_part_shown(&in, i)) {
            continue;
        }
        spell(&spelt, "::", i > first ? 2 : 0);
        spell_name(&spelt, part);
        if (form == WEFT_SIGNATURE_TEMPLATES) {
            spell(&spelt, part->name_end, (size_t)(part->arguments_end - part->name_end));
        }
    }
    if (form == WEFT_SIGNATURE_TEMPLATES && *in.bindings) {
        spell(&spelt, " ", 1);
        spell(&spelt, in.bindings, strlen(in.bindings));
    }
    return true;
}

bool weft_signature_qualify(const char *name, char *out, size_t size) {
    signature in = {.at = name, .may_be_cut = strlen(name) >= LONG_SIGNATURE};
    if (!read_signature(&in)) {
        return false;
    }
    spelling spelt = {out, 0, size};
    for (size_t i = 0; i < in.count; i++) {
        if (is_part_shown(&in, i)) {
            spell(&spelt, "::", spelt.length ? 2 : 0);
            spell_name(&spelt, &in.parts[i]);
        }
    }
    return spelt.length != 0;
}
