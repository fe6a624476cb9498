foreach name, arguments : programs['tests/programs']
  executable(name, kwargs: arguments)
endforeach
