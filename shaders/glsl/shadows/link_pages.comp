#version 460
// Writes the directory that shading reads, with a thread for each place in the table of keys. An entry also leads to
// the pages to the right and below, so a filter that crosses a page's edge needs no second search.

#include "shadows/page_pass.glsl"

layout(local_size_x = PAGE_THREADS) in;

void main() {
    uint place = gl_GlobalInvocationID.x, mask = pass.frame.shadows.place_mask;
    uvec2_Mut keys = keys_of(pass.tables.counts.at[0].coarsening);
    PageLinks links = PageLinks(keys.at[place], uvec2(0), uvec4(0));
    for (uint i = 0; i < 4 && links.key.x != 0; i++) {
        uint found = find_key(keys, mask, page_key(links.key.x, page_of(links.key) + uvec2(i % 2, i / 2)));
        uint page = found == NONE ? 0 : pass.tables.held.at[found & mask].x;
        links.pages[i] = page * pass.tables.page_words;
        links.tinted.x |= uint((pass.tables.records.at[page].flags & PAGE_IS_TINTED) != 0) << i;
    }
    pass.tables.directory.at[place] = links;
}
