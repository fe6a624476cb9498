# cpus.recipes names the processors for the others. `list --metrics` follows this order.
# The files are read only as far as needed, so those for plain `stat` come first. The first two are
# always read, and only they may have `cpus` and `sense` lines.
lib_sources += custom_target('recipes',
  input: files('cpus.recipes', 'llc.recipes', 'core.recipes', 'caches.recipes', 'flops.recipes',
    'topdown.recipes', 'system.recipes'),
  output: 'recipes.c',
  command: [embed, 'hwt_recipe', '@INPUT@'],
  capture: true)
