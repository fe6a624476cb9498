foreach name, arguments : programs['bench']
  executable(name, kwargs: arguments)
endforeach
