subdir('plan')
