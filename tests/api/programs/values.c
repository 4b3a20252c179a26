// Gives WEFT_VALUE each type that a cast to double takes, in C or C++, and saves a capture.
#include <weft/weft.h>

#ifdef __cplusplus
#include <atomic>

enum class entity : uint64_t { player = 9007199254740995 };

struct limits {
    static const int most = 11; // it has no definition, and so no address
};

struct fixed_point {
    int halves;
    explicit operator double() {
        return halves / 2.0;
    }
};
#endif

int main(int count, char **arguments) {
    struct {
        unsigned small : 3;
    } fields = {5};
    int evaluations = 2;
    if (count != 2 || weft_init(NULL)) {
        return 1;
    }
    WEFT_BEGIN(zone, "game", "values");
    WEFT_VALUE(719000000000000123);
    WEFT_VALUE(UINT64_MAX);
    WEFT_VALUE(-INT64_MAX);
    WEFT_VALUE_ZONE(zone, (size_t)9007199254740993);
    WEFT_VALUE((short)-7);
    WEFT_VALUE(7.19e17);
    WEFT_VALUE(2.5f);
    WEFT_VALUE(0.25L);
    WEFT_VALUE(count == 2);
    WEFT_VALUE(fields.small);
    WEFT_VALUE(++evaluations);
#ifdef __cplusplus
    fixed_point length = {3};
    std::atomic<int> shared{12};
    WEFT_VALUE(entity::player);
    WEFT_VALUE(limits::most);
    WEFT_VALUE(length);
    WEFT_VALUE(shared);
#endif
    WEFT_END(zone);
    weft_frame();
    return evaluations != 3 || weft_save(arguments[1]);
}
