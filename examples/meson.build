foreach name, arguments : programs['examples']
  executable(name, kwargs: arguments)
endforeach
