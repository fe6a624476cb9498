# cpus.recipes names the processors for the others. `list --metrics` follows this order.
lib_sources += custom_target('recipes',
  input: files('cpus.recipes', 'llc.recipes', 'core.recipes', 'caches.recipes', 'flops.recipes',
    'topdown.recipes', 'system.recipes'),
  output: 'recipes.c',
  command: [embed, 'hwt_recipe', '@INPUT@'],
  capture: true)
