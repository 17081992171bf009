{% macro population_outputs() %}
    {{ return({
        'results': [
            'population_accuracy',
            'population_cells',
            'population_error_bands',
            'population_importances',
            'population_interval_coverage',
            'population_intervals',
            'population_land',
            'population_ledger',
            'population_methods',
            'population_models',
            'population_training',
            'population_tuning',
            'population_unscored',
            'zone_estimates',
            'zone_population',
        ],
        'maps': ['population_maps'],
        'metrics': ['population_metrics'],
        'ledgers': ['population_ledger'],
        'layers': ['population_layers'],
        'functions': [mask_functions, blending_functions],
    }) }}
{% endmacro %}
